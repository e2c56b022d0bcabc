#!/usr/bin/env bash
# Usage: deb.sh OUTPUT FILE...
# shellcheck source=packaging/layout.sh
source "$(dirname "$0")/layout.sh"

root=$work/debian/wiretwin
lay_out "$root/usr" "${@:2}"
mkdir "$root/DEBIAN"
touch "$work/debian/control" # dpkg-shlibdeps insists.

# Depends and Recommends, as the binaries' symbols require. The second omits what the first has.
mapfile -t essential < <(essential_programs)
mapfile -t optional < <(optional_programs)
if [[ -z $sysroot ]]; then
  relations=$(cd "$work" && dpkg-shlibdeps -O -dDepends "${essential[@]}" -dRecommends "${optional[@]}")
  depends=$(sed -n 's/^shlibs:Depends=//p' <<<"$relations")
  recommends=$(sed -n 's/^shlibs:Recommends=//p' <<<"$relations")
else
  # dpkg knows nothing of the sysroot, so each library must be as new as the one there.
  owners_for() {
    local file
    for file in "$@"; do patchelf --print-needed "$file"; done |
      awk 'NR == FNR { needed[$1]; next } $1 in needed { sub(/-[^-]*$/, "", $3); print $2, "(>= " $3 ")" }' - \
        "$sysroot/cross/owners" | sort -u
  }
  depends=$(owners_for "${essential[@]}" | paste -sd, | sed 's/,/, /g')
  recommends=$(owners_for "${optional[@]}" | grep -vxFf <(owners_for "${essential[@]}") | paste -sd, | sed 's/,/, /g')
fi

# DPDK loads its drivers itself, so no symbol names them.
if [[ -e $programs/wiretwin-dpdk ]]; then
  eal=$(libraries_of "$programs/wiretwin-dpdk" | grep librte_eal)
  for driver in mempool_ring net_af_packet net_memif net_mlx5; do
    [[ ! -e ${eal/eal/$driver} ]] || recommends+=", $(package_of "${eal/eal/$driver}")"
  done
fi

suggests=iproute2
if [[ -e $programs/libwiretwin-gpu.so ]]; then
  cuda=$(patchelf --print-needed "$programs/libwiretwin-gpu.so" | sed -n 's/^libcudart\.so\.//p')
  suggests+=", cuda-libraries-$cuda-0"
fi

# dpkg wants a maintainer, with an address. No mail can reach this one.
sed '/: $/d' >"$root/DEBIAN/control" <<CONTROL
Package: wiretwin
Version: $version
Architecture: $architecture
Maintainer: wiretwin <wiretwin@packages.invalid>
Installed-Size: $(find "$root/usr" -printf '%y %s\n' | awk '{ kib += $1 == "f" ? int(($2 + 1023) / 1024) : 1 } END { print kib }')
Depends: $depends
Recommends: $recommends
Suggests: $suggests
Section: net
Priority: optional
Description: predict and measure throughput from NIC to GPU
 wiretwin simulates a machine's cores, PCIe links, NIC, wire and GPU under
 DPDK, RoCE, TCP and UDP, runs the same scenarios with real traffic, and
 compares the two.
 .
 The recommended packages are needed only to measure with DPDK or RoCE, and
 CUDA only to measure with a workload on a GPU.
CONTROL
(cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)

dpkg-deb --root-owner-group -Zxz -z1 --build "$root" "$1" >/dev/null
