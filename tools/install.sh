# shellcheck shell=bash
# Finds and installs missing tools and libraries. Sourced by bazelw and .ci/run.

# shellcheck disable=SC2034  # For the scripts that source this one.
wiretwin_cache=${WIRETWIN_CACHE:-${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}/wiretwin}
missing_packages=()

say() { echo "bazelw: $*" >&2; }

# need_command COMMAND PACKAGE...
need_command() {
  PATH=$PATH:/usr/sbin:/sbin command -v "$1" >/dev/null || missing_packages+=("${@:2}")
}

# need_file PATH PACKAGE...
need_file() { [[ -e $1 ]] || missing_packages+=("${@:2}"); }

# need_header HEADER PACKAGE...
need_header() {
  printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" |
    g++ -E -x c++ - >/dev/null 2>&1 || missing_packages+=("${@:2}")
}

# As root, or through a sudo that needs no password or has somebody to ask for one.
can_install() {
  command -v apt-get >/dev/null &&
    { (($(id -u) == 0)) || sudo -n true 2>/dev/null || { [[ -t 0 ]] && command -v sudo >/dev/null; }; }
}

# Installs what the need_* calls found missing, or prints the command that would and exits 3.
install_packages() {
  ((${#missing_packages[@]})) || return 0
  say "missing: ${missing_packages[*]}"
  if ! command -v apt-get >/dev/null; then
    say "those are Debian's names; install this system's equivalents and try again."
    exit 3
  fi
  local install="apt-get update && apt-get install -y --no-install-recommends ${missing_packages[*]}"
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  if (($(id -u) != 0)); then
    # sudo may ask for a password only where somebody can answer.
    if [[ -t 0 ]]; then as_root=(sudo "${as_root[@]}"); else as_root=(sudo -n "${as_root[@]}"); fi
  fi
  if ! command -v "${as_root[0]}" >/dev/null || ! "${as_root[@]}" sh -c "$install" >&2; then
    say "could not install them. Run this, then try again:"
    echo "  sudo sh -c '$install'" >&2
    exit 3
  fi
  missing_packages=()
}

# install_from_conda PREFIX SPEC... Fails if there is no micromamba, or no such package.
install_from_conda() {
  [[ ! -e $1/.complete ]] || return 0
  command -v micromamba >/dev/null || return 1
  say "$2 is missing; installing it from conda-forge into $1"
  rm -rf "$1"
  micromamba create --yes --quiet --prefix "$1" --channel conda-forge "${@:2}" >&2 || return 1
  touch "$1/.complete"
}

# need_from_conda COMMAND VERSION: puts it on PATH, or exits 3.
need_from_conda() {
  PATH=$wiretwin_cache/$1/bin:$PATH
  if ! command -v "$1" >/dev/null && ! install_from_conda "$wiretwin_cache/$1" "$1=$2"; then
    say "$1 is missing; put it or micromamba on PATH."
    exit 3
  fi
}
