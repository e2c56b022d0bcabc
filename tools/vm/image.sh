# shellcheck shell=bash
# Builds the test VM's kernel and initial file system from the distribution's own packages.

guest_modules=(virtio_pci 9pnet_virtio 9p overlay crc32_generic veth ib_uverbs rdma_rxe
  uio_pci_generic)

lacks() {
  echo "vm: $*" >&2
  exit 3
}

dependencies() { apt-cache depends "$@" 2>/dev/null | sed -nE 's/^ *Depends: (linux-(image|modules)-.*)/\1/p'; }

# Debian has one package for a kernel; Ubuntu splits it into three.
kernel_packages() {
  local packages
  mapfile -t packages < <(dependencies "linux-image-$(dpkg --print-architecture)")
  ((${#packages[@]})) || mapfile -t packages < <(dependencies linux-image-generic)
  ((${#packages[@]})) || lacks "apt knows of no kernel package. Run: sudo apt-get update"
  { printf '%s\n' "${packages[@]}" && dependencies "${packages[@]}"; } | sort -u
}

# unpack_kernel FOLDER: leaves the kernel and its modules there, and installs nothing.
unpack_kernel() {
  local packages package
  command -v apt-get >/dev/null || lacks "the VM's kernel comes from apt: it needs Debian or Ubuntu."
  packages=$(kernel_packages) || exit
  echo "vm: downloading ${packages//$'\n'/ }" >&2
  mkdir -p "$1"
  (cd "$1" && xargs apt-get download -qq -o APT::Sandbox::User="$(id -un)" <<<"$packages" >&2) ||
    lacks "could not download the kernel. Run 'sudo apt-get update', then try again."
  for package in "$1"/*.deb; do
    dpkg-deb --extract "$package" "$1"
  done
  mkdir -p "$1/lib"
  [[ -d $1/lib/modules ]] || ln -s ../usr/lib/modules "$1/lib/modules"
}

# copy_modules KERNEL_FOLDER DESTINATION: numbered, so that each follows those that it needs.
copy_modules() {
  local version modules module number=100
  version=$(ls "$1/lib/modules/")
  depmod --basedir "$1" "$version"
  modules=$(modprobe --config /dev/null --dirname "$1" --set-version "$version" --show-depends \
    --all "${guest_modules[@]}") || lacks "kernel $version lacks a module that the VM needs."
  while read -r module; do
    case $module in
      *.xz) xz --decompress --stdout "$module" ;;
      *.zst) zstd --decompress --stdout "$module" ;;
      *) cat "$module" ;;
    esac >"$2/$((number++)).ko"
  done < <(awk '$1 == "insmod" && !seen[$2]++ { print $2 }' <<<"$modules")
}

# build_image FOLDER INIT_SCRIPT: FOLDER appears only once it holds `kernel` and `initramfs`.
build_image() (
  local work=$1.partial
  trap 'rm -rf "$work"' EXIT
  rm -rf "$work"
  mkdir -p "$work"/{image,initramfs/{bin,modules}}
  ! ldd "$(command -v busybox)" >/dev/null 2>&1 ||
    lacks "busybox is not static. Run: sudo apt-get install busybox-static"
  unpack_kernel "$work/packages"
  copy_modules "$work/packages" "$work/initramfs/modules"
  cp "$(command -v busybox)" "$work/initramfs/bin/"
  install -m 755 "$2" "$work/initramfs/init"
  (cd "$work/initramfs" && find . | busybox cpio -o -H newc 2>/dev/null) >"$work/image/initramfs"
  cp "$work"/packages/boot/vmlinuz-* "$work/image/kernel"
  mv "$work/image" "$1"
)
