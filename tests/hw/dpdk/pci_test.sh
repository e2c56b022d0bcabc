#!/usr/bin/env bash
# DPDK on two emulated PCI NICs in a VM: hugepages, DMA rings and a real driver.
[[ ${1:-} == inside ]] || exec tools/vm/run.sh --pci-nics "$0" inside
# shellcheck source=tests/hw/dpdk/checks.sh
source tests/hw/dpdk/checks.sh

endpoints 'pci: "00:10.0"' 'pci: "0000:00:11.0"'
measure+=(--endpoints endpoints.yaml --timeout 200 --set duration_s=1 --set batch=8)

echo "Small frames, and jumbo frames that the NIC splits, arrive intact"
exits 0 "${measure[@]}" --check-payload --set payload_bytes=64,8950 --set target_gbps=0.002
all_arrived
each_row 'c["corrupt_packets"] == "0" && c["stray_packets"] == "0" && c["drops_ring"] == "0"'
each_row 'c["link_gbps"] == 1 && c["mtu"] == 9000'
holds out net_e1000

echo "Both directions, with depths that the NIC has to round"
exits 0 "${measure[@]}" --check-payload --set direction=both --set target_gbps=0.002 \
  --set tx_depth=32768 --set rx_depth=1001
all_arrived
each_row 'c["tx_depth"] == 4096 && c["rx_depth"] == 1008'

echo "More queues than the NIC has fail the cell"
exits 1 "${measure[@]}" --set rx_queues=4
holds out "receive queues, and the cell needs 1 and 4"

echo "Without hugepages or a driver, it says how to get them"
echo 0 >/proc/sys/vm/nr_hugepages
exits 3 "${measure[@]}"
holds err nr_hugepages
echo 0000:00:11.0 >/sys/bus/pci/devices/0000:00:11.0/driver/unbind
exits 3 "${measure[@]}"
holds err dpdk-devbind.py
