#!/usr/bin/env bash
# RoCE on Soft-RoCE in the test VM: wiretwin and perftest in turn, with the same devices, depths and
# cores. Exits 1 if a rate is below 0.95 of perftest's, or the latency above 1.1 times.
#
#   ./bazelw run //tests/benchmarks:roce [-- send|write|read|ping-pong ...]
# shellcheck disable=SC2317  # in_pairs calls the functions.
set -euo pipefail
[[ -e /run/vm/command ]] || {
  command -v ib_send_bw >/dev/null || {
    echo "perftest is missing. Run: sudo apt-get install perftest" >&2
    exit 3
  }
  WIRETWIN_VM_TIMEOUT=${WIRETWIN_VM_TIMEOUT:-1800} exec tools/vm/run.sh "$0" "$@"
}

# shellcheck source=tests/benchmarks/pairs.sh
source tests/benchmarks/pairs.sh

size=65536 tx_depth=128 rx_depth=512 warm_up=1 seconds=3
endpoints=$(mktemp -p /run --suffix .yaml)
echo '{near: {rdma_device: rxe0, cores: [0]}, far: {rdma_device: rxe1, cores: [1]}}' >"$endpoints"

await_server() { while [[ -z $(ss -Hltn 'sport = 18515') ]] && kill -0 $!; do sleep 0.1; done; }

# Each prints Gb/s.
ours() {
  cli/wiretwin measure --endpoints "$endpoints" --warm-up "$warm_up" --timeout 120 --format csv \
    --set transport=roce --set "roce_op=$1" --set payload_bytes="$size" --set duration_s="$seconds" \
    --set tx_depth="$tx_depth" --set rx_depth="$rx_depth" 2>/run/errors | column gbps
}

theirs() {
  # perftest leaves out a margin at each end of its duration. Its client initiates.
  local options=(--size "$size" --tx-depth "$tx_depth" --mtu 4096 --gid-index 1 --CPU-freq
    --margin "$warm_up" --duration $((seconds + 2 * warm_up)))
  local client=0 server=1
  [[ $1 != read ]] || client=1 server=0
  [[ $1 != send ]] || options+=(--rx-depth "$rx_depth")
  timeout 120 taskset -c "$server" "ib_$1_bw" -d rxe"$server" "${options[@]}" >/run/errors 2>&1 &
  await_server
  # Its MiB/s has more digits than its Gb/s.
  timeout 120 taskset -c "$client" "ib_$1_bw" -d rxe"$client" "${options[@]}" 127.0.0.1 2>>/run/errors |
    awk -v size="$size" '$1 == size { print $4 * 8 * 1048576 / 1e9 }'
  wait
}

# Each prints the median of half a round trip, in microseconds.
our_latency() {
  cli/wiretwin measure --endpoints "$endpoints" --warm-up 0.5 --timeout 120 --format csv --set transport=roce \
    --set roce_op=send --set direction=ping-pong --set payload_bytes=64 --set duration_s=1 2>/run/errors |
    column latency_p50_us
}

their_latency() {
  local options=(--size 64 --iters 2000 --mtu 4096 --gid-index 1 --CPU-freq)
  timeout 120 taskset -c 1 ib_send_lat -d rxe1 "${options[@]}" >/run/errors 2>&1 &
  await_server
  timeout 120 taskset -c 0 ib_send_lat -d rxe0 "${options[@]}" 127.0.0.1 2>>/run/errors | awk '$1 == 64 { print $5 }'
  wait
}

(($#)) || set -- send write read ping-pong
status=0
for op in "$@"; do
  if [[ $op == ping-pong ]]; then
    in_pairs "Ping-pong, 64 B, beside ib_send_lat" "x <= 1.1" our_latency their_latency || status=1
  else
    in_pairs "RoCE $op, 64 KiB, beside perftest" "x >= 0.95" ours theirs "$op" || status=1
  fi
done
exit $status
