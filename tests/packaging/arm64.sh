#!/usr/bin/env bash
# The arm64 packages in FOLDER: the .deb's control data, and the tarball at work under qemu-user with
# nothing but the C and C++ runtimes. Its traffic stays on loopback.
#
#   arm64.sh FOLDER SYSROOT
set -euo pipefail
trap 'echo "FAIL: $BASH_COMMAND" >&2' ERR
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

[[ $(dpkg-deb --field "$1/wiretwin_arm64.deb" Architecture) == arm64 ]]
[[ $(dpkg-deb --field "$1/wiretwin_arm64.deb" Depends) == *"libc6 (>= "*libyaml-cpp* ]]
[[ $(dpkg-deb --field "$1/wiretwin_arm64.deb" Recommends) == *libibverbs1*librte-net-mlx5* ]]

mkdir -p root/lib workers
cp -L "$2"/{,usr/}lib/aarch64-linux-gnu/{ld-linux-aarch64.so.1,lib{c,m,gcc_s,stdc++}.so.?} root/lib 2>/dev/null || true
tar --extract --file="$1/wiretwin_arm64.tar.gz"
package=$(echo "$work"/wiretwin-*-linux-aarch64)
wiretwin() { qemu-aarch64 -L "$work/root" "$package/bin/wiretwin" "$@"; }

wiretwin predict "$package/share/wiretwin/scenarios/smoke.yaml" --format jsonl >predicted.jsonl
grep -q '"status":"predicted","gbps":9[0-9]\.' predicted.jsonl

# The kernel cannot start an arm64 worker by itself.
printf '#!/bin/sh\nexec qemu-aarch64 -L "%s" "%s"\n' "$work/root" "$package/lib/wiretwin/wiretwin-socket" >workers/wiretwin-socket
chmod +x workers/wiretwin-socket
printf '{near: {workers: %s}, far: {workers: %s}}\n' "$work/workers"{,} >emulated.yaml
wiretwin measure --endpoints emulated.yaml --check-payload --set transport=tcp --set target_gbps=0.05 \
  --set duration_s=0.5 -o measured.jsonl
grep -q '"status":"measured","gbps":0\.0[0-9]' measured.jsonl
echo "predict and measure work from the arm64 tarball"
