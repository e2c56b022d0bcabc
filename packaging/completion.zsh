# Completes wiretwin's commands, flags, settings and their choices, from _wiretwin_table.

_wiretwin_assignment() {
  local -a reply
  if ! compset -P 1 '*='; then
    _wiretwin_table settings
    _describe setting reply -S =
    return
  fi
  local name=${${IPREFIX%=}##*=}
  compset -P '*,' # The earlier values of a sweep stay.
  _wiretwin_table "setting $name"
  compadd -a reply
  _wiretwin_table "takes-file $name"
  (( ! $#reply )) || _files
}

_wiretwin_value() {
  local -a reply
  case $1 in
    NAME=VALUE) _wiretwin_assignment ;;
    FILE) _files ;;
    FOLDER) _files -/ ;;
    *)
      _wiretwin_table "value $1"
      compadd -a reply || _message "$1"
      ;;
  esac
}

_wiretwin() {
  local -a reply
  if (( CURRENT == 2 )); then
    _wiretwin_table commands
    reply+=('--help:Show the help' '--version:Show the version')
    _describe command reply
    return
  fi
  shift words
  (( CURRENT-- ))
  _wiretwin_table "arguments $words[1]"
  _arguments : $reply
}

_wiretwin "$@"
