#!/usr/bin/env bash
# Runs a command as root in a VM that has the devices this host lacks, and no way out to a network.
#
#   tools/vm/run.sh [--pci-nics] COMMAND...
#   tools/vm/run.sh --prepare    # only download the kernel and build the image
#
# The guest sees the host's files. What it writes in the current directory is kept; the rest is
# lost. It gets PATH and Bazel's TEST_TMPDIR from the environment.
#
# By default it has four Soft-RoCE devices, rxe0 to rxe3, on veth0 to veth3 (198.18.0.1 to .4, MTU
# 9000). One cable joins rxe0 to rxe1, and another rxe2 to rxe3.
#
# With --pci-nics it has 512 MiB of hugepages and two NICs on one hub, 0000:00:10.0 and
# 0000:00:11.0, bound to uio_pci_generic. WIRETWIN_VM_NIC is their QEMU model (e1000).
#
# Exits as COMMAND does; with 3 if this host lacks something, 124 after WIRETWIN_VM_TIMEOUT seconds
# (900), and 125 if the VM fails.
set -euo pipefail

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
# shellcheck source=tools/install.sh
source "$here/../install.sh"
# shellcheck source=tools/vm/image.sh
source "$here/image.sh"
PATH+=:/usr/sbin:/sbin

arch=$(uname -m)
case $arch in
  x86_64) machine=pc console=ttyS0 qemu_package=qemu-system-x86 ;;
  aarch64) machine=virt,gic-version=max console=ttyAMA0 qemu_package=qemu-system-arm ;;
  *) lacks "the VM runs on x86_64 and aarch64, not on $arch." ;;
esac
image=$wiretwin_cache/vm/$arch-$(cat "$here"/{image,init}.sh | sha256sum | cut -c 1-12)
limit=${WIRETWIN_VM_TIMEOUT:-900}

check_tools() {
  need_command "qemu-system-$arch" "$qemu_package"
  need_command busybox busybox-static
  need_command modprobe kmod
  need_command rdma iproute2
  ((${#missing_packages[@]} == 0)) ||
    lacks "packages are missing. Run: sudo apt-get install ${missing_packages[*]}"
}

# Waits until no other VM runs or is being built.
take_turn() {
  mkdir -p "$wiretwin_cache/vm"
  exec {lock}>"$wiretwin_cache/vm/lock"
  flock --nonblock "$lock" && return
  echo "vm: waiting for another VM to finish" >&2
  flock --wait "$limit" "$lock" || exit 124
}

# write_job SET_UP COMMAND...
write_job() {
  pwd -P >"$job/directory"
  touch "$job"/{stdout,stderr,console}
  {
    cat "$here/devices.sh"
    printf 'export %q\n' "PATH=$PATH" HOME=/root "TEST_TMPDIR=${TEST_TMPDIR:-/run/test}"
    printf '%s\n' 'set -e' "trap 'exit 125' ERR" "$1" 'trap - ERR' 'ulimit -l unlimited' 'mkdir -p /run/test'
    printf 'cd %q\nexec' "$(pwd -P)"
    printf ' %q' "${@:2}"
  } >"$job/command"
}

# share TAG FOLDER [OPTION]
share() {
  options+=(-virtfs "local,mount_tag=$1,path=${2//,/,,},security_model=none,multidevs=remap${3:+,$3}")
}

add_pci_nics() {
  local slot
  for slot in 10 11; do
    options+=(-netdev "hubport,id=port$slot,hubid=0"
      -device "${WIRETWIN_VM_NIC:-e1000},netdev=port$slot,addr=0x$slot,romfile=")
  done
}

boot() {
  local status=0
  timeout --foreground --kill-after 5 "$limit" "qemu-system-$arch" "${options[@]}" \
    -machine "$machine" -accel tcg -cpu max -smp 2 -m 2G -nodefaults -nic none -display none \
    -no-reboot -serial "file:$job/console" -kernel "$image/kernel" -initrd "$image/initramfs" \
    -append "console=$console quiet panic=-1 mitigations=off cryptomgr.notests" \
    </dev/null >"$job/qemu" 2>&1 &
  vm=$!
  tail -n +1 -f -s 0.1 --pid "$vm" "$job/stdout" &
  tail -n +1 -f -s 0.1 --pid "$vm" "$job/stderr" >&2 &
  wait "$vm" || status=$?
  vm=
  wait
  [[ ! -s $job/status ]] || return "$(<"$job/status")"
  tail -q -n 30 "$job/qemu" "$job/console" >&2
  if ((status == 124)); then
    echo "vm: stopped after $limit s" >&2
    return 124
  fi
  echo "vm: the guest stopped before the command ended" >&2
  return 125
}

clean_up() {
  [[ -z $vm ]] || kill "$vm" 2>/dev/null || true
  wait
  rm -rf "$job"
}

options=()
set_up=set_up_roce
if [[ ${1:-} == --pci-nics ]]; then
  set_up=set_up_pci_nics
  add_pci_nics
  shift
fi
if (($# == 0)) || [[ $1 == -* && $* != --prepare ]]; then
  echo "usage: $0 [--pci-nics] COMMAND... | --prepare" >&2
  exit 2
fi

check_tools
[[ $1 != --prepare || ! -d $image ]] || exit 0
take_turn
[[ -d $image ]] || build_image "$image" "$here/init.sh"
[[ $1 != --prepare ]] || exit 0

vm=
job=$(mktemp -d)
trap clean_up EXIT
write_job "$set_up" "$@"
share root / readonly=on
share job "$job"
share current "$(pwd -P)"
boot
