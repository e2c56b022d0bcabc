# shellcheck shell=bash
# Two network namespaces, `near` and `far`, joined by a veth pair. They live inside a user
# namespace, so they need no root and vanish with the script.

# Runs the calling script again, inside. Call it first.
enter_own_namespaces() {
  [[ -n ${WIRETWIN_INSIDE:-} ]] || WIRETWIN_INSIDE=1 exec unshare -Urnm "$0" "$@"
  PATH+=:/usr/sbin:/sbin
  mount -t tmpfs none /run
  ip link set lo up
}

# Also writes veth.yaml, the endpoints.
make_veth() {
  local end number=0
  ip netns add near
  ip netns add far
  ip link add near netns near mtu 9000 type veth peer name far netns far mtu 9000
  for end in near far; do
    ip -n $end address add 198.18.0.$((++number))/24 dev $end
    ip -n $end link set lo up
    ip -n $end link set $end up
  done
  wait_for_carrier
  printf 'near: {namespace: near, interface: near}\nfar: {namespace: far, address: 198.18.0.2, port: 5000}\n' >veth.yaml
}

wait_for_carrier() {
  local end
  for end in near far; do
    for _ in {1..100}; do
      [[ $(ip -n $end link show $end) == *"state UP"* ]] || sleep 0.05
    done
  done
}

# shape MEGABITS
shape() { tc -n near qdisc replace dev near root tbf rate "$1mbit" burst 1mb latency 20ms; }
