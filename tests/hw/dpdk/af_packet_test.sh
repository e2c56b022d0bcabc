#!/usr/bin/env bash
# DPDK on a veth pair in a network namespace of its own, where the kernel counts the frames too.
[[ ${1:-} == inside ]] || exec unshare -Urnm "$0" inside
# shellcheck source=tests/hw/dpdk/checks.sh
source tests/hw/dpdk/checks.sh
PATH+=:/usr/sbin:/sbin

endpoints 'interface: near, address: 198.18.0.1' 'interface: far, address: 198.18.0.2'
# The rings fit the usual 8 MiB of locked memory, and hold all that a paced cell below sends.
measure+=(--endpoints endpoints.yaml --set tx_depth=128 --set rx_depth=128 --set batch=4)

# A fresh pair with its counters at zero, on which the kernel itself says nothing.
new_cable() {
  ip link delete near 2>/dev/null || true
  ip link add near mtu 9000 type veth peer far mtu 9000
  local end
  for end in near far; do
    [[ ! -d /proc/sys/net/ipv6 ]] || ip link set "$end" addrgenmode none multicast off
    [[ ! -d /proc/sys/net/ipv6 ]] || echo 1 >"/proc/sys/net/ipv6/conf/$end/disable_ipv6"
    ip link set "$end" up
  done
  eventually is_running near
  eventually is_running far
}
is_running() { [[ $(ip link show "$1") == *"state UP"* ]]; }

# received INTERFACE bytes|packets
received() { awk -v name="$1:" -v unit="$2" '$1 == name { print unit == "bytes" ? $2 : $3 }' /proc/net/dev; }
is_flowing() { (($(received far packets) > 0)); }

echo "Our counts are the kernel's"
for cell in 64:0.0003 8000:0.02; do
  payload=${cell%:*}
  new_cable
  exits 0 "${measure[@]}" --check-payload --set payload_bytes="$payload" --set target_gbps="${cell#*:}"
  all_arrived
  column_is out total_sent "$(received far packets)"
  each_row "c[\"total_sent\"] * ($payload + 64) == $(received far bytes)"
  each_row 'c["corrupt_packets"] == "0" && c["stray_packets"] == "0" && c["mtu"] == 9000'
done
holds out net_af_packet

echo "Both directions, over several queues"
new_cable
exits 0 "${measure[@]}" --check-payload --set direction=both --set tx_queues=3 --set rx_queues=2 \
  --set target_gbps=0.002
all_arrived
column_is out total_sent $(($(received near packets) + $(received far packets)))

echo "The device accounts for every drop, when both ends take turns on one core"
new_cable
core=$(awk '$1 == "Cpus_allowed_list:" { print $2 + 0 }' /proc/self/status)
exits 0 taskset -c "$core" "${measure[@]}" --set placement=unpinned --set rx_depth=8
each_row 'c["drops_ring"] > 0 && c["total_sent"] == c["total_received"] + c["drops_ring"]'
each_row 'c["rx_depth"] == 8 && c["loss_pct"] > 0 && c["drops_elsewhere"] == "0"'
column_is out total_sent "$(received far packets)"

echo "A token bucket holds the sender back, and all that it took still leaves"
new_cable
tc qdisc add dev near root tbf rate 50mbit burst 32kb limit 32kb
exits 0 "${measure[@]}"
column_is out total_sent "$(received far packets)"
each_row 'c["link_gbps"] == 0.05 && c["gbps"] < 0.06'

echo "The kernel takes every frame for valid UDP; only such reach its count of closed ports"
new_cable
ip address add 198.18.0.2/24 dev far
exits 0 "${measure[@]}" --set payload_bytes=1,8950 --set target_gbps=0.002
read -r -a sent <<<"$(column out total_sent)"
closed_ports=$(awk '$1 == "Udp:" { count = $3 } END { print count }' /proc/net/snmp)
((closed_ports == sent[0] + sent[1])) || fail "the kernel took $closed_ports of ${sent[*]}"

echo "Other traffic is counted apart"
new_cable
ip address add 198.18.0.1/24 dev near
"${measure[@]}" --set payload_bytes=500 --set target_gbps=0.0002 --set duration_s=2 >out 2>err &
eventually is_flowing
ip neighbour add 198.18.0.9 lladdr 02:00:00:00:00:09 dev near
printf 'short' >/dev/udp/198.18.0.9/20000
printf '%522s' 'the right size' >/dev/udp/198.18.0.9/20000
wait $! || fail "strays failed the cell"
all_arrived
column_is out stray_packets 2

echo "A link that goes down fails the cell"
new_cable
"${measure[@]}" --set duration_s=30 >out 2>err &
eventually is_flowing
ip link set far down
! wait $! || fail "the cell passed"
column_is out status failed
grep -Eq 'down|carrier' out || fail "the note does not blame the link"

echo "The interface's MTU is the one in effect"
new_cable
ip link set near mtu 1500
ip link set far mtu 1500
exits 1 "${measure[@]}" --set payload_bytes=1450,1451 --set target_gbps=0.01
column_is out status "measured failed"
[[ $(column out mtu) == "1500 "* ]] || fail "the row has another MTU"
holds out "payload_bytes can be at most 1450"

echo "Without the permission, it says which"
exits 3 setpriv --bounding-set=-net_raw "${measure[@]}"
holds err CAP_NET_RAW
exits 3 prlimit --memlock=65536 "${measure[@]}"
holds err "ulimit -l"

echo "A TAP device, which steers by rules or else by RSS, feeds several queues"
endpoints 'interface: tap' 'vdev: "net_tap0,iface=tap"'
exits 0 "${measure[@]}" --check-payload --set mtu=1500 --set rx_queues=3 --set target_gbps=0.002
all_arrived
