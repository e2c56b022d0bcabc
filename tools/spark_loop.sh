#!/usr/bin/env bash
# Puts a DGX Spark's two ports into two network namespaces, so that traffic between them must cross
# the cable. It matches scenarios/endpoints/spark-*.yaml.
#
#   sudo tools/spark_loop.sh up      # the interfaces lose their present addresses
#   sudo tools/spark_loop.sh down
set -euo pipefail

# Namespace, interface, address. Each subnet joins one rail's port 0 to the other rail's port 1.
ports=(
  "wiretwin-near enp1s0f0np0 198.18.0.1"
  "wiretwin-far enP2p1s0f1np1 198.18.0.2"
  "wiretwin-near enP2p1s0f0np0 198.18.1.1"
  "wiretwin-far enp1s0f1np1 198.18.1.2"
)

up() {
  local port namespace interface address
  for port in "${ports[@]}"; do
    read -r _ interface _ <<<"$port"
    if ! ip link show "$interface" &>/dev/null; then
      echo "$interface is missing. Without a cable the NIC vanishes; if the loop is up, run down first." >&2
      exit 3
    fi
  done
  trap down ERR
  ip netns add wiretwin-near
  ip netns add wiretwin-far
  for port in "${ports[@]}"; do
    read -r namespace interface address <<<"$port"
    ip link set "$interface" netns "$namespace"
    ip -n "$namespace" address add "$address/24" dev "$interface"
    ip -n "$namespace" link set "$interface" mtu "${MTU:-9000}" up
    # Both rails hear a port's ARP requests; only the one that has the address may answer.
    ip netns exec "$namespace" sh -c 'echo 1 >/proc/sys/net/ipv4/conf/all/arp_ignore'
  done
}

down() {
  local port namespace interface
  for port in "${ports[@]}"; do
    read -r namespace interface _ <<<"$port"
    ip -n "$namespace" link set "$interface" netns $$ 2>/dev/null || true
  done
  ip netns delete wiretwin-near 2>/dev/null || true
  ip netns delete wiretwin-far 2>/dev/null || true
}

set -E
case ${1:-} in
  up | down) "$1" ;;
  *)
    echo "usage: $0 up|down" >&2
    exit 2
    ;;
esac
