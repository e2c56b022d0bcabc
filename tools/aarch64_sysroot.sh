# shellcheck shell=bash
# Debian's arm64 libraries in a folder of their own, `sysroot`, and `cross_bazel` to build against
# them. Needs a host whose apt sources carry arm64, as Debian's do. Sourced from the project's root.
# shellcheck source=tools/install.sh
source tools/install.sh

packages=(
  doctest-dev libboost-dev libcli11-dev libcsv-dev libdpdk-dev libeigen3-dev libfmt-dev
  libhwloc-dev libibverbs-dev libkainjow-mustache-dev libmnl-dev libpcre2-dev libutf8proc-dev
  libyaml-cpp-dev nlohmann-json3-dev
)
home=$wiretwin_cache/aarch64
# Named after its contents, so that a new package makes a new one and Bazel notices.
sysroot=$home/sysroot-$(cksum <<<"owners ${packages[*]}" | cut -d' ' -f1)

# apt with a state of its own, in which nothing is installed and the architecture is arm64.
arm64_apt() {
  apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Debug::NoLocking=1 \
    -o APT::Sandbox::User="$(id -un)" -o Dir::State::Lists="$home/apt/lists" \
    -o Dir::State::status="$home/apt/status" -o Dir::Cache="$home/apt" "$@"
}

make_sysroot() {
  say "unpacking arm64 libraries into $sysroot"
  rm -rf "$home/apt" "$home"/sysroot-*
  mkdir -p "$home"/apt/{lists,archives}/partial "$sysroot/cross"
  touch "$home/apt/status"
  if ! arm64_apt update || ! arm64_apt install --download-only --no-install-recommends "${packages[@]}"; then
    say "could not download them. apt's sources must carry arm64; Ubuntu keeps it in its ports archive."
    exit 3
  fi
  local file
  # A line for each library: its file's name, its package and that one's version.
  for file in "$home"/apt/archives/*.deb; do
    dpkg-deb --vextract "$file" "$sysroot" |
      awk -F/ -v owner="$(dpkg-deb --show "$file")" '$NF ~ /\.so\./ { sub(/:arm64/, "", owner); print $NF, owner }'
  done >"$sysroot/cross/owners"
  rm -rf "$home/apt"
  # Absolute links would lead to the host's files.
  find "$sysroot" -type l -lname '/*' -print0 | while IFS= read -r -d '' file; do
    ln -sfn "$sysroot$(readlink "$file")" "$file"
  done
  # Bazel takes the compiler as one path, and asks it where the system's headers are.
  printf '#!/bin/sh\nexec aarch64-linux-gnu-gcc --sysroot="%s" "$@"\n' "$sysroot" >"$sysroot/cross/gcc"
  chmod +x "$sysroot/cross/gcc"
  touch "$sysroot/.complete"
}

need_command aarch64-linux-gnu-g++ g++-aarch64-linux-gnu
need_command pkg-config pkg-config
need_command qemu-aarch64 qemu-user
install_packages
[[ -e $sysroot/.complete ]] || make_sysroot

# A server and outputs of its own leave the native build's as they are.
bazel=(./bazelw --output_base="$home/output-$(pwd -P | cksum | cut -d' ' -f1)")
trap '"${bazel[@]}" shutdown' EXIT

# cross_bazel COMMAND ARGUMENT...
cross_bazel() {
  "${bazel[@]}" "$1" \
    --repo_env=CC="$sysroot/cross/gcc" \
    --repo_env=AR="$(command -v aarch64-linux-gnu-ar)" \
    --repo_env=PKG_CONFIG_SYSROOT_DIR="$sysroot" \
    --repo_env=PKG_CONFIG_LIBDIR="$sysroot/usr/lib/aarch64-linux-gnu/pkgconfig:$sysroot/usr/share/pkgconfig" \
    --copt=-Wno-psabi \
    --experimental_convenience_symlinks=ignore \
    "${@:2}"
}
