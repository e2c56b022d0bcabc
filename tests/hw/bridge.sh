# shellcheck shell=bash
# Network namespaces `node1`, `node2` and so on, each with an `eth0` at 198.18.0.N on one bridge.
# Source tests/hw/veth.sh and call its enter_own_namespaces first.

# make_bridge HOSTS: also writes `hosts`, for `measure --hostfile hosts --launcher netns`.
make_bridge() {
  local n
  ip link add bridge0 mtu 9000 type bridge
  ip link set bridge0 up
  : >hosts
  for ((n = 1; n <= $1; n++)); do
    ip netns add "node$n"
    ip link add "port$n" mtu 9000 type veth peer name eth0 netns "node$n" mtu 9000
    ip link set "port$n" master bridge0 up
    ip -n "node$n" address add "198.18.0.$n/24" dev eth0
    ip -n "node$n" link set lo up
    ip -n "node$n" link set eth0 up
    echo "node$n address=198.18.0.$n" >>hosts
  done
  for ((n = 1; n <= $1; n++)); do
    for _ in {1..100}; do
      [[ $(ip -n "node$n" link show eth0) == *"state UP"* &&
        $(bridge link show dev "port$n") == *forwarding* ]] && break
      sleep 0.05
    done
  done
}

# shape_sending N MEGABITS, shape_receiving N MEGABITS, and shape_host for both.
shape_sending() { tc -n "node$1" qdisc replace dev eth0 root tbf rate "$2mbit" burst 128kb latency 50ms; }
shape_receiving() { tc qdisc replace dev "port$1" root tbf rate "$2mbit" burst 128kb latency 50ms; }
shape_host() { shape_sending "$@" && shape_receiving "$@"; }
