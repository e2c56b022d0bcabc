#!/usr/bin/env bash
# Each of the README's commands works alone, in its own fresh Debian root to which only git and
# micromamba were added. Needs root. ROOT is made by debootstrap if it is not there, and is only
# copied. Without a Bazel disk cache, each command compiles from nothing.
#
#   tests/packaging/readme_commands.sh ROOT [run|test|both] [DISK_CACHE]
fresh=$(realpath "${1:?give a folder for the fresh root}")
which=${2:-both}
cache=${3:+$(realpath "$3")}
[[ $which =~ ^(run|test|both)$ ]] || { echo "'$which' is not run, test or both" >&2 && exit 2; }
# shellcheck source=tests/packaging/fresh_root.sh
source "$(dirname "$0")/fresh_root.sh"

mapfile -t commands < <(grep -oE "\./bazelw (${which/both/run|test}) .*" README.md)
for command in "${commands[@]}"; do
  read -r _ verb _ <<<"$command"
  step "$command"
  copy_fresh_root "$fresh" "$verb"
  install "$(command -v micromamba)" "$work/$verb/usr/local/bin"
  git clone --quiet --bare "file://$PWD" "$work/$verb/srv/wiretwin.git"
  # Only compiling is saved: every test runs.
  [[ -z $cache ]] || printf 'build --disk_cache=/cache\ntest --nocache_test_results\n' >"$work/$verb/root/.bazelrc"
  inside "$verb" "
    apt-get -qq update
    apt-get -qq install git >/dev/null
    git clone --quiet file:///srv/wiretwin.git
    cd wiretwin
    $command" "$cache"
  rm -rf --one-file-system "${work:?}/$verb"
done
step "Passed"
