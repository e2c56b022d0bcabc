#!/usr/bin/env bash
# DPDK with no endpoints: shared memory between the two workers, which loses nothing.
# shellcheck source=tests/hw/dpdk/checks.sh
source tests/hw/dpdk/checks.sh

echo "The smallest, small and jumbo frames arrive intact"
exits 0 "${measure[@]}" --check-payload --set payload_bytes=1,64,8000,8950
all_arrived
each_row 'c["corrupt_packets"] == "0" && c["stray_packets"] == "0" && c["drops_ring"] == "0"'
each_row 'c["link_gbps"] == "" && c["phy_packets"] == "" && c["latency_p50_us"] > 0'
each_row '(c["gbps"] * 1e9 / 8 / c["pps"] / (c["payload_bytes"] + 64) - 1) ^ 2 < 1e-6'
holds out net_memif

echo "Batches of one, and larger than the ring"
exits 0 "${measure[@]}" --check-payload --set batch=1,10240 --set tx_depth=1000 --set rx_depth=1000
all_arrived
each_row 'c["tx_depth"] == 1024 && c["rx_depth"] == 1024'

echo "Several queues, in equal and unequal numbers"
exits 0 "${measure[@]}" --check-payload --set tx_queues=1,2 --set rx_queues=2,3 --set duration_s=0.5
all_arrived

echo "Both directions, over three pipelines on two rails"
endpoints 'rails: [{address: 198.18.0.1}, {address: 198.18.0.3}]' \
  'rails: [{address: 198.18.0.2}, {address: 198.18.0.4}]'
exits 0 "${measure[@]}" --check-payload --endpoints endpoints.yaml --set direction=both \
  --set rails=2 --set pairs=3 --set duration_s=0.5
all_arrived

echo "A paced sender never runs ahead"
exits 0 "${measure[@]}" --set target_gbps=0.05 --set payload_bytes=936 --set duration_s=1.95
all_arrived
each_row 'c["total_sent"] <= 12500 + 64 && c["total_sent"] > 12500 * 0.8'

echo "Depths that memif cannot have fail the cell"
exits 1 "${measure[@]}" --set tx_depth=512
holds out "tx_depth and rx_depth must be equal"

echo "A missing device or driver is the host's lack"
endpoints 'pci: "ffff:ff:1f.6"' 'pci: "ffff:ff:1f.7"'
exits 3 "${measure[@]}" --endpoints endpoints.yaml
holds err "no PCI device ffff:ff:1f.7"
endpoints 'vdev: net_nonesuch0' 'vdev: net_nonesuch1'
exits 3 "${measure[@]}" --endpoints endpoints.yaml
holds err net_nonesuch1

echo "No thread stays pinned by DPDK, and kill -9 leaves nothing behind"
mkdir runtime
XDG_RUNTIME_DIR=$PWD/runtime RUNTIME_DIRECTORY=$PWD/runtime "${measure[@]}" --set duration_s=60 \
  --set placement=unpinned --set target_gbps=0.01 >out 2>err &
supervisor=$!
trap 'kill -9 "$supervisor" 2>/dev/null || true' EXIT
both_connected() {
  mapfile -t workers < <(pgrep -P "$supervisor")
  ((${#workers[@]} == 2)) && grep -qs memfd:memif "/proc/${workers[0]}/maps" &&
    grep -qs memfd:memif "/proc/${workers[1]}/maps"
}
eventually both_connected
for worker in "${workers[@]}"; do
  [[ $(grep -h Cpus_allowed: "/proc/$worker"/task/*/status /proc/self/status | sort -u | wc -l) == 1 ]] ||
    fail "a thread of an unpinned worker is pinned"
done
kill -9 "$supervisor"
both_gone() { [[ ! -e /proc/${workers[0]}/exe && ! -e /proc/${workers[1]}/exe ]]; }
eventually both_gone
[[ -z $(ls -A runtime) ]] || fail "left behind: $(ls -A runtime)"
