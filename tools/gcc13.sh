#!/usr/bin/env bash
# Builds and tests everything as Ubuntu 24.04 on aarch64 would see it: with GCC 13 and an unsigned
# `char`. The compiler is conda-forge's, for this machine, against this system's libraries. Each
# file is compiled by itself. Arguments go to Bazel.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tools/install.sh
source tools/install.sh

arch=$(uname -m)
home=$wiretwin_cache/gcc-13
if ! install_from_conda "$home" "gxx_impl_linux-${arch/x86_64/64}=13"; then
  say "GCC 13 comes from conda-forge; put micromamba on PATH."
  exit 3
fi

# Bazel takes the compiler as one path. conda's has a C library of its own, older than the one that
# the system's libraries need, and does not know Debian's folders for each architecture.
libraries=/usr/lib/$arch-linux-gnu
mkdir -p "$home/system"
printf '#!/bin/sh\nexec "%s" --sysroot=/ -idirafter %s -B%s -L%s "$@"\n' \
  "$home/bin/$arch-conda-linux-gnu-gcc" "/usr/include/$arch-linux-gnu" "$libraries" "$libraries" \
  >"$home/system/gcc"
chmod +x "$home/system/gcc"

# A server and outputs of its own leave the usual build's as they are. The tests that need a VM or
# make packages say nothing more about the compiler.
bazel=(./bazelw --output_base="$home/output-$(pwd -P | cksum | cut -d' ' -f1)")
trap '"${bazel[@]}" shutdown' EXIT
"${bazel[@]}" test --repo_env=CC="$home/system/gcc" --copt=-funsigned-char --config=separate \
  --sandbox_add_mount_pair="$home" --experimental_convenience_symlinks=ignore \
  --test_tag_filters=-vm "$@" -- //... -//packaging:{deb,tarball} -//tests/packaging:packages_test
