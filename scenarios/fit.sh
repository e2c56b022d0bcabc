#!/usr/bin/env bash
# Fits a built-in platform to the published measurements, from its priors.
#
#   ./bazelw run //scenarios:fit_dgx_spark
set -euo pipefail
wiretwin=$PWD/cli/wiretwin_alone
platform=$1
cd "$BUILD_WORKSPACE_DIRECTORY/scenarios"
unset BUILD_WORKING_DIRECTORY

start=priors/$platform.yaml
files=("measured/$platform"*.csv)
if [[ $platform == dgx-spark ]]; then
  scratch=$(mktemp -d)
  trap 'rm -r "$scratch"' EXIT
  # Of June's draft, only the unpaced 4096 B packets, which alone show a rail's limit under DPDK.
  # Its 8000 B cells cannot: July carried more through the same rail.
  awk -F, 'NR == 1 || ($3 == "dpdk" && $4 == 4096 && $5 == 10240 && $11 == 0)' \
    measured/spark-2026-06-03.csv >"$scratch/spark-2026-06-03.csv"
  # The shared-core TCP cells stay out, as a test.
  grep -v ,tcp, measured/spark-shared-core.csv >"$scratch/spark-shared-core.csv"
  # The streams first, and then the collectives, which share no fitted value with them.
  "$wiretwin" calibrate measured/spark-{2026-07,perftest}.csv "$scratch"/spark-{shared-core,2026-06-03}.csv \
    --set "platform=$start" -o "platforms/$platform.yaml"
  start=platforms/$platform.yaml
  files=(measured/spark-nccl.csv)
fi
"$wiretwin" calibrate "${files[@]}" --set "platform=$start" -o "platforms/$platform.yaml"
