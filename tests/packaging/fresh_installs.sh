#!/usr/bin/env bash
# predict, measure, compare and report work from the .deb and from the tarball, each in a fresh
# Debian root, and from a clone. Needs root. ROOT is made by debootstrap if it is not there, and is
# only copied. Build //packaging:all first.
#
#   tests/packaging/fresh_installs.sh ROOT
# shellcheck disable=SC2016  # The shells inside expand their own variables.
fresh=$(realpath "${1:?give a folder for the fresh root}")
# shellcheck source=tests/packaging/fresh_root.sh
source "$(dirname "$0")/fresh_root.sh"

without_optional_libraries='
  for transport in dpdk roce; do
    code=0
    "$wiretwin" measure --set transport=$transport 2>err || code=$?
    cat err
    [[ $code == 3 ]]
    grep -q "which is not installed; install" err
  done'

step "The .deb, without what it recommends"
copy_fresh_root "$fresh" deb
install bazel-bin/packaging/wiretwin.deb tests/packaging/use.sh "$work/deb/root"
inside deb '
  apt-get -qq update
  apt-get -qq install --no-install-recommends ./wiretwin.deb >/dev/null
  ./use.sh /usr/share/wiretwin/scenarios wiretwin
  wiretwin=wiretwin'"$without_optional_libraries"

step "The .deb, with what it recommends; then removed"
inside deb '
  apt-get -qq purge wiretwin >/dev/null
  apt-get -qq install ./wiretwin.deb >/dev/null
  wiretwin measure --set transport=dpdk --set duration_s=0.3 --format jsonl | grep -o "\"status\":\"measured\""
  apt-get -qq purge wiretwin >/dev/null
  [[ -z $(find /usr -name "*wiretwin*") ]]'

step "The tarball, in a folder with a space and through a link"
copy_fresh_root "$fresh" tarball
install bazel-bin/packaging/wiretwin.tar.gz tests/packaging/use.sh "$work/tarball/root"
inside tarball '
  mkdir "/opt/my tools"
  tar -xf wiretwin.tar.gz -C "/opt/my tools" --strip-components=1
  ln -s "/opt/my tools/bin/wiretwin" /usr/local/bin
  ./use.sh "/opt/my tools/share/wiretwin/scenarios" wiretwin
  wiretwin=wiretwin'"$without_optional_libraries"

step "A clone of the last commit"
git clone --quiet "file://$PWD" "$work/clone"
cd "$work/clone"
trap './bazelw clean --expunge; rm -rf --one-file-system "$work"' EXIT
tests/packaging/use.sh scenarios \
  ./bazelw run --noshow_progress --ui_event_filters=-info --show_result=0 --disk_cache="$wiretwin_cache/disk" //:wiretwin --

step "Passed"
