#!/usr/bin/env bash
# An all-reduce between four namespaces on a bridge, of which one has a slow link, beside the
# model's time for it. Nothing is fitted. Exits 1 on a miss.
#
#   ./bazelw run //tests/hw/collective:shaped [-- MEGABITS...]
set -euo pipefail
# shellcheck source=tests/hw/veth.sh
source tests/hw/veth.sh
# shellcheck source=tests/hw/bridge.sh
source tests/hw/bridge.sh
enter_own_namespaces "$@"
unset BUILD_WORKING_DIRECTORY
PATH=$PWD/cli:$PATH
cd /run
make_bridge 4

rates=("$@")
((${#rates[@]})) || rates=(100 300)
for rate in "${rates[@]}"; do
  shape_host 3 "$rate"
  # Each row's link_gbps is that of its slowest link.
  wiretwin measure --hostfile hosts --launcher netns --format jsonl --set transport=tcp \
    --set collective=all_reduce --set ranks=4 --set algorithm=ring --set payload_bytes=1MiB,8MiB \
    --set duration_s=4 >>rows.jsonl
done

wiretwin compare rows.jsonl --format jsonl >compared.jsonl || (($? == 1))
printf '%8s %10s %6s %12s %12s %7s\n' Gb/s bytes wrong measured_us predicted_us error_%
jq -r '[.link_gbps, .payload_bytes, .wrong_values, .time_us, .predicted_time_us, .error_pct] | @tsv' compared.jsonl |
  awk -F'\t' '{
    is_met = $6 != "" && $6 * $6 <= 100
    printf "%8s %10s %6s %12.0f %12.0f %+7.1f  %s\n", $1, $2, $3, $4, $5, $6, is_met ? "met" : "MISSED"
    missed += !is_met
  } END { exit missed > 0 || NR == 0 }'
