#!/usr/bin/env bash
# Writes each platform's performance page into ROOT/docs/performance, with the wiretwin on PATH.
#
#   tools/manual/performance.sh ROOT
set -euo pipefail
# A page quotes its command, so the paths must be those of a clone.
tools=$(realpath "$(dirname "$0")")
mkdir -p "$1/docs/performance"
ln -s "$(realpath "$tools/../../scenarios")" "$1/scenarios"
cd "$1"

# page PLATFORM TITLE CREDIT FILE...
page() {
  local out=docs/performance/$1.md files=("${@:4}")
  wiretwin report "${files[@]/#/scenarios/measured/}" --title "$2" -o "$out"
  sed -i "1a\\\\n$3 The model was fitted to measurements on this page; see [its accuracy](../accuracy.md)." "$out"
}

github() { echo "[$1](https://github.com/$1)"; }
daqiri="the authors of $(github NVIDIA/daqiri)"

page dgx-spark 'DGX Spark' \
  "Measured and published by $daqiri (one Spark in a loop), $(github eugr/spark-vllm-docker) and route179.dev (perftest), $(github dmihovch/perftest-suite-dgx-spark-cluster) (its latency), and $(github luisefigueroa/pulsar-gb10-vllm-stack) (NCCL)." \
  spark-2026-07.csv spark-perftest.csv spark-latency.csv spark-nccl.csv
page igx-orin 'IGX Orin' "Measured and published by $daqiri." igx-orin.csv
page ndv4 'Azure NDv4' "Measured and published by the authors of $(github microsoft/mscclpp)." ndv4-mscclpp.csv

# The README's picture has one campaign alone: the collectives' five decades would hide its errors.
wiretwin report scenarios/measured/spark-2026-07.csv -o daqiri.md
mv daqiri-predicted-against-measured.svg docs/performance

# The tutorial's pulse, with the cure that lets all of it through.
wiretwin predict scenarios/digitiser.yaml --set burst_phase=together --set pfc=true \
  --set stall_us=300 --set stall_period_us=1000 --trace pulse.json >/dev/null
awk -v until_us=1000 -f "$tools/queues.awk" pulse.json >docs/performance/digitiser-queues.svg
