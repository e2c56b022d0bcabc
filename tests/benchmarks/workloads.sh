#!/usr/bin/env bash
# A CPU workload's measured throughput beside the one predicted from its timed cost, as the work
# grows. Each figure is the median of three runs. Exits 1 on a miss.
#
#   ./bazelw run //tests/benchmarks:workloads [-- tcp|udp|dpdk ...]
set -euo pipefail
unset BUILD_WORKING_DIRECTORY
PATH=$PWD/cli:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Paced, so that with little work the limit is known without fitting the model to this machine.
cell=(--set workload_device=cpu --set target_gbps=1 --set payload_bytes=8000 --set workload_batch=64
  --set batch=8 --set duration_s=1)
missed=0

# compare NAME=VALUE...
compare() {
  local row gbps cost median spread
  wiretwin measure "${cell[@]}" "${@/#/--set=}" --set repeats=3 --warm-up 0.3 --format jsonl 2>/dev/null >rows
  while read -r row; do
    echo "$row" >row.jsonl
    cost=$(jq .compute_us row.jsonl)
    # A simulation has no warm-up, so it runs long enough that first filling the buffers is nothing.
    wiretwin predict row.jsonl --set "workload_us=$cost" --set duration_s=30 --format jsonl |
      jq -r --argjson row "$row" '[100 * (.gbps / $row.gbps - 1), $row.gbps, $row.compute_us] | @tsv'
  done <rows | sort -g >errors
  read -r median gbps cost < <(sed -n 2p errors)
  spread=$(awk 'NR == 1 { least = $1 } END { printf "%+.1f to %+.1f", least, $1 }' errors)
  local verdict=met
  awk "BEGIN { exit !($median >= -15 && $median <= 15) }" || verdict=MISSED missed=1
  printf '%-58s %6.0f us %6.3f Gb/s %+6.1f%% (%s) %s\n' "$*" "$cost" "$gbps" "$median" "$spread" "$verdict"
}

(($#)) || set -- tcp udp dpdk
echo "The cell, a call's time, the measured rate, and the prediction's error; the target is 15%"
for transport in "$@"; do
  for n in 64 448 640; do
    compare "transport=$transport" workload=gemm "gemm_n=$n" overlap=true
  done
  compare "transport=$transport" workload=gemm gemm_n=640 overlap=false
done
exit $missed
