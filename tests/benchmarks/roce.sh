#!/usr/bin/env bash
# RoCE at 64 KiB on Soft-RoCE in the test VM: wiretwin and perftest in turn, with the same devices,
# depths and cores. Exits 1 if the median ratio of their rates is below 0.9 for any operation.
#
#   tests/benchmarks/roce.sh [send | write | read]...
set -euo pipefail
[[ -e /run/vm/command ]] || {
  command -v ib_send_bw >/dev/null || {
    echo "perftest is missing. Run: sudo apt-get install perftest" >&2
    exit 3
  }
  WIRETWIN_VM_TIMEOUT=${WIRETWIN_VM_TIMEOUT:-1800} exec tools/vm/run.sh "$0" "$@"
}

rounds=15 size=65536 tx_depth=128 rx_depth=512 warm_up=1 seconds=3
endpoints=$(mktemp -p /run --suffix .yaml)
echo '{near: {rdma_device: rxe0, cores: [0]}, far: {rdma_device: rxe1, cores: [1]}}' >"$endpoints"

# Each prints Gb/s.
ours() {
  cli/wiretwin measure --endpoints "$endpoints" --warm-up $warm_up --timeout 120 --format csv \
    --set transport=roce --set "roce_op=$1" --set payload_bytes=$size --set duration_s=$seconds \
    --set tx_depth=$tx_depth --set rx_depth=$rx_depth 2>/run/errors |
    awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == "gbps") at = i; next } { print $at }'
}

theirs() {
  # perftest leaves out a margin at each end of its duration. Its client initiates.
  local options=(--size "$size" --tx-depth "$tx_depth" --mtu 4096 --gid-index 1 --CPU-freq
    --margin "$warm_up" --duration $((seconds + 2 * warm_up)))
  local client=0 server=1
  [[ $1 != read ]] || client=1 server=0
  [[ $1 != send ]] || options+=(--rx-depth "$rx_depth")
  timeout 120 taskset -c $server "ib_$1_bw" -d rxe$server "${options[@]}" >/run/errors 2>&1 &
  while [[ -z $(ss -Hltn 'sport = 18515') ]] && kill -0 $!; do sleep 0.1; done
  # Its MiB/s has more digits than its Gb/s.
  timeout 120 taskset -c $client "ib_$1_bw" -d rxe$client "${options[@]}" 127.0.0.1 2>>/run/errors |
    awk -v size=$size '$1 == size { print $4 * 8 * 1048576 / 1e9 }'
  wait
}

(($#)) || set -- send write read
status=0
for op in "$@"; do
  # A virtual machine's speed can halve for seconds at a time, so each run is held against its neighbour.
  for ((round = 0; round < rounds; ++round)); do
    echo "$(ours "$op" || cat /run/errors >&2),$(theirs "$op" || cat /run/errors >&2)"
  done >/run/pairs
  echo "$op, each pair in Gb/s (wiretwin,perftest): $(paste -sd ' ' /run/pairs)"
  # Under load perftest can print 0 or inf, which is no result. A run of ours that fails counts as 0.
  awk -F, '$2 ~ /^[0-9.e-]+$/ && $2 > 0 { print $1 / $2 }' /run/pairs | sort -g |
    awk -v op="$op" '{ ratios[NR] = $1 } END {
      if (NR == 0) { print op ": perftest gave no result"; exit 1 }
      median = ratios[int((NR + 1) / 2)]
      printf "%s: median ratio %.2f of %d pairs, from %.2f to %.2f (target 0.9)\n", op, median, NR, ratios[1], ratios[NR]
      exit median < 0.9
    }' || status=1
done
exit $status
