# shellcheck shell=bash
# Completes wiretwin's commands, flags, settings and their choices, from _wiretwin_table.

# _wiretwin_offer KEY SUFFIX: that entry's words that begin with `value`.
_wiretwin_offer() {
  local word
  _wiretwin_table "$1"
  for word in "${reply[@]}"; do
    [[ $word != "$value"* ]] || COMPREPLY+=("$kept$word${2:-}")
  done
}

_wiretwin_offer_files() {
  local file
  compopt -o filenames 2>/dev/null
  while IFS= read -r file; do COMPREPLY+=("$kept$file"); done < <(compgen "${1:--f}" -- "$value")
}

_wiretwin_assignment() {
  if [[ $value != *=* ]]; then
    compopt -o nospace 2>/dev/null
    _wiretwin_offer settings =
    return
  fi
  local name=${value%%=*}
  value=${value#*=}
  # The earlier values of a sweep stay.
  [[ $value != *,* ]] || kept=${value%,*},
  value=${value##*,}
  _wiretwin_offer "setting $name"
  _wiretwin_table "takes-file $name"
  ((${#reply[@]} == 0)) || _wiretwin_offer_files
}

_wiretwin() {
  local line=${COMP_LINE:0:COMP_POINT} typed reply kept=''
  # COMP_WORDS is split at each equals sign, so it is of little use here.
  # shellcheck disable=SC2162  # A backslash joins words, as it does in the shell.
  read -a typed <<<"$line"
  [[ $line != *[^\\]' ' ]] || typed+=('')
  local command=${typed[1]} flag=${typed[-2]} value=${typed[-1]#[\"\']}
  COMPREPLY=()
  if ((${#typed[@]} == 2)); then
    mapfile -t COMPREPLY < <(compgen -W '--help --version' -- "${value:-none}")
    _wiretwin_offer commands
    return
  fi
  if [[ $value == --*=* ]]; then
    flag=${value%%=*}
    value=${value#*=}
  fi
  _wiretwin_table "kind $command $flag"
  case ${reply[0]:-} in
    NAME=VALUE) _wiretwin_assignment ;;
    FILE) _wiretwin_offer_files ;;
    FOLDER) _wiretwin_offer_files -d ;;
    '') if [[ $value == -* ]]; then _wiretwin_offer "flags $command"; else _wiretwin_offer_files; fi ;;
    *) _wiretwin_offer "value ${reply[0]}" ;;
  esac
}

complete -F _wiretwin wiretwin
