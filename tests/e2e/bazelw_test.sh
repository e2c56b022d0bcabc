#!/usr/bin/env bash
# bazelw on machines that lack things, played by stand-in commands on a PATH of their own.
# shellcheck disable=SC2016  # The stand-ins expand their own arguments.
# shellcheck source=tests/e2e/checks.sh
source tests/e2e/checks.sh

mkdir bin checkout checkout/tools
cp "$project/bazelw" "$project/.bazelversion" checkout
cp "$project/tools/install.sh" checkout/tools
for tool in bash sh env dirname readlink mkdir rm mv chmod cp cat touch sha256sum; do
  ln -s "$(command -v "$tool")" bin
done
stand_in() {
  printf '#!/bin/sh\n%s\n' "$2" >"bin/$1"
  chmod +x "bin/$1"
}
bazelw() { env PATH="$PWD/bin" WIRETWIN_CACHE="$PWD/cache" BAZELW_RELEASES="$PWD/releases" checkout/bazelw "$@" </dev/null; }

# Without the rights, it prints the one command to run.
stand_in id 'echo 1000'
stand_in apt-get "echo \"\$*\" >>'$PWD/apt.log'"
exits 3 bazelw test //...
holds err "missing: g++ libcli11-dev"
holds err "sudo sh -c 'apt-get update && apt-get install -y --no-install-recommends g++ libcli11-dev"
[[ ! -e apt.log ]] || fail "it ran apt-get without the rights"

# A build without the backends' libraries says so, unless sudo can ask for a password.
stand_in g++ 'case $(cat) in *dpdk*) exit 1 ;; esac'
stand_in bazel 'echo bazel 7.4.0'
stand_in sudo '[ "$1" != -n ] && exec "$@"'
exits 0 bazelw build //:wiretwin
holds err "left out. For all, run: sudo apt-get install libdpdk-dev"
exits 0 script -qec "env PATH='$PWD/bin' WIRETWIN_CACHE='$PWD/cache' checkout/bazelw build //:wiretwin" /dev/null
holds apt.log "libdpdk-dev"
rm apt.log bin/sudo

# As root it installs only what is missing, and uses a suitable Bazel from PATH.
stand_in id 'echo 0'
stand_in g++ 'case $(cat) in *yaml* | *ns3*) exit 1 ;; esac'
stand_in bazel 'if [ "$1" = --version ]; then echo bazel 7.4.0; else printf "<%s>" "$@"; fi'
exits 0 bazelw run //x -- "two words"
holds out "<run><//x><--><two words>"
holds apt.log "install -y --no-install-recommends libyaml-cpp-dev"
! grep -q ns3 apt.log || fail "it installed the benchmarks' peer unasked"

# With an unsuitable one it fetches a release, which must match its checksum.
stand_in bazel 'echo bazel 4.2.3'
stand_in uname 'echo aarch64'
stand_in curl 'if [ "$2" = -o ]; then cp "$4" "$3"; else cat "$2"; fi'
version=$(<checkout/.bazelversion)
release=releases/$version/bazel-$version-linux-arm64
mkdir -p "${release%/*}"
printf '#!/bin/sh\necho the release\n' >"$release"
sha256sum bin/curl >"$release.sha256"
exits 3 bazelw version
holds err "could not fetch and verify"
sha256sum "$release" >"$release.sha256"
exits 0 bazelw version
holds out "the release"
