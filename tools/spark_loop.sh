#!/usr/bin/env bash
# Puts a DGX Spark's two ports into two network namespaces, so that traffic between them must cross
# the cable. It matches scenarios/endpoints/spark-*.yaml.
#
#   sudo tools/spark_loop.sh up      # the interfaces lose their present addresses
#   sudo tools/spark_loop.sh down
set -euo pipefail

# Namespace, PCI address, IP address. Each subnet joins one rail's port 0 to the other rail's port 1.
ports=(
  "wiretwin-near 0000:01:00.0 198.18.0.1"
  "wiretwin-far 0002:01:00.1 198.18.0.2"
  "wiretwin-near 0002:01:00.0 198.18.1.1"
  "wiretwin-far 0000:01:00.1 198.18.1.2"
)
namespaces=(wiretwin-near wiretwin-far)

# interfaces_in NAMESPACE: their names and states, a line each, but for tunnels that every namespace gets.
interfaces_in() { ip -n "$1" -brief link | awk '$1 != "lo" && $1 !~ /@NONE$/ { sub(/@.*/, "", $1); print $1, $2 }'; }

# A port that has moved is closed, and takes seconds to train its link again.
await_links() {
  local deadline=$((SECONDS + ${LINK_WAIT:-30})) namespace down
  while true; do
    down=$(for namespace in "${namespaces[@]}"; do interfaces_in "$namespace"; done | awk '$2 != "UP" { printf " %s", $1 }')
    [[ -n $down ]] || return 0
    if ((SECONDS >= deadline)); then
      echo "No link on$down. Check the cable from port 0 to port 1; the namespaces stay until you run down." >&2
      exit 3
    fi
    sleep 0.2
  done
}

up() {
  local port namespace pci address found
  # The interfaces' names can change with the kernel, but their PCI addresses do not.
  local -A interface
  for port in "${ports[@]}"; do
    read -r _ pci _ <<<"$port"
    if [[ ! -e /sys/bus/pci/devices/$pci ]]; then
      echo "There is no PCI device $pci. Without a cable a Spark's NIC vanishes: plug it in, and reboot." >&2
      exit 3
    fi
    found=("/sys/bus/pci/devices/$pci/net"/*)
    if [[ ! -e ${found[0]} ]]; then
      echo "$pci has no interface here. If the loop is up, run down first." >&2
      exit 3
    fi
    interface[$pci]=${found[0]##*/}
  done
  trap down ERR
  for namespace in "${namespaces[@]}"; do
    ip netns add "$namespace"
    # Ranks that share a namespace reach each other through it.
    ip -n "$namespace" link set lo up
    # Both rails hear a port's ARP requests; only the one that has the address may answer.
    ip netns exec "$namespace" sh -c 'echo 1 >/proc/sys/net/ipv4/conf/all/arp_ignore'
  done
  for port in "${ports[@]}"; do
    read -r namespace pci address <<<"$port"
    ip link set "${interface[$pci]}" netns "$namespace"
    ip -n "$namespace" address add "$address/24" dev "${interface[$pci]}"
    ip -n "$namespace" link set "${interface[$pci]}" mtu "${MTU:-9000}" up
  done
  await_links
}

down() {
  local namespace name
  for namespace in "${namespaces[@]}"; do
    while read -r name _; do
      ip -n "$namespace" link set "$name" netns $$ 2>/dev/null || true
    done < <(interfaces_in "$namespace" 2>/dev/null || true)
    ip netns delete "$namespace" 2>/dev/null || true
  done
}

set -E
case ${1:-} in
  up | down) "$1" ;;
  *)
    echo "usage: $0 up|down" >&2
    exit 2
    ;;
esac
