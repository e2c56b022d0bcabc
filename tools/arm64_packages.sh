#!/usr/bin/env bash
# Cross-builds the .deb and the tarball for arm64, and tries the tarball under qemu-user. They lack
# the GPU plugin, which needs a native build.
#
#   tools/arm64_packages.sh FOLDER [BAZEL_FLAG...]
set -euo pipefail
mkdir -p "${1:?usage: $0 FOLDER [BAZEL_FLAG...]}"
out=$(realpath "$1")
cd "$(dirname "$0")/.."
# shellcheck source=tools/aarch64_sysroot.sh
source tools/aarch64_sysroot.sh
need_command patchelf patchelf
install_packages

# The manual page and the completions come from a program that must run, so it is emulated too.
cross_bazel build "${@:2}" //cli:wiretwin //packaging:help_files
bin=$(cross_bazel info bazel-bin "${@:2}")
emulate=(qemu-aarch64 -L "$sysroot")
scratch=$out/scratch
rm -rf "$scratch"
mkdir "$scratch"
"${emulate[@]}" "$bin/packaging/help_files" man >"$scratch/wiretwin.1"
for shell in bash zsh; do
  "${emulate[@]}" "$bin/packaging/help_files" $shell | cat - packaging/completion.$shell >"$scratch/wiretwin.$shell"
done

mapfile -t files < <(cross_bazel cquery "${@:2}" --output=files '//scenarios:shipped + //schemas')
files+=("$scratch"/wiretwin.* "$bin/cli/wiretwin" "$bin"/hw/{socket/wiretwin-socket,dpdk/wiretwin-dpdk,roce/wiretwin-roce})
ARM64_SYSROOT=$sysroot packaging/deb.sh "$out/wiretwin_arm64.deb" "${files[@]}"
ARM64_SYSROOT=$sysroot packaging/tarball.sh "$out/wiretwin_arm64.tar.gz" "${files[@]}"

tests/packaging/arm64.sh "$out" "$sysroot"
rm -r "$scratch"
