# shellcheck shell=bash
# Runs commands in copies of a fresh Debian root, of this host's release and from its mirror.
# Needs root. Sourcing it moves to the checkout, and makes the folder `work`, which goes at the end.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
# shellcheck source=tools/install.sh
source tools/install.sh

work=$(mktemp -d)
# Mounts exist only in a command's own namespace, so none is under this.
trap 'rm -rf --one-file-system "$work"' EXIT

step() { printf '\n== %s (at %d s)\n' "$1" "$SECONDS"; }

# copy_fresh_root FOLDER NAME: copies it to $work/NAME, after making it if it is not there.
copy_fresh_root() {
  if [[ ! -e $1/etc/debian_version || -e $1/debootstrap ]]; then
    need_command debootstrap debootstrap
    install_packages
    local release mirror
    release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    apt-get -qq update
    # shellcheck disable=SC2016  # apt expands it.
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' "Codename: $release" | sed -n 1p)
    debootstrap "$release" "$1" "$mirror"
  fi
  cp -a "$1" "$work/$2"
  # The host's ways of reaching its mirrors.
  apt-config dump Acquire::http Acquire::https >"$work/$2/etc/apt/apt.conf.d/90host"
  local file
  for file in /etc/resolv.conf /etc/hosts /usr/local/share/ca-certificates /etc/conda; do
    [[ ! -e $file ]] || cp -rL --parents --remove-destination "$file" "$work/$2"
  done
  for file in ~/.condarc ~/.mambarc; do
    [[ ! -e $file ]] || cp "$file" "$work/$2/root"
  done
}

# inside NAME SCRIPT [FOLDER]: runs it there, with the host's FOLDER at /cache. A chroot would not
# do, because no user namespace can be made in one.
inside() {
  # shellcheck disable=SC2016  # The inner shell expands them.
  unshare --mount --pid --kill-child --propagation private bash -ec '
    mount --bind "$1" "$1"
    cd "$1"
    mount -t proc proc proc
    mount --rbind /dev dev
    mount --rbind /sys sys
    [[ -z $3 ]] || mount --mkdir --bind "$3" cache
    pivot_root . mnt
    umount --lazy /mnt
    cd /root
    env -i HOME=/root PATH=/usr/local/bin:/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive \
      ${http_proxy:+"http_proxy=$http_proxy"} ${https_proxy:+"https_proxy=$https_proxy"} \
      bash -euo pipefail -c "$2"
  ' inside "$work/$1" "$2" "${3:-}"
}
