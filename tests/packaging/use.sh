#!/usr/bin/env bash
# What a new user does first, in the current folder. Its traffic stays on loopback.
#
#   use.sh SCENARIOS_FOLDER WIRETWIN...
set -euo pipefail
trap 'echo "FAIL: $BASH_COMMAND" >&2' ERR
scenarios=$1
shift

"$@" --version | grep -E '^wiretwin [0-9]+\.[0-9]+\.[0-9]+$'
"$@" predict "$scenarios/smoke.yaml" --format jsonl | grep -q '"status":"predicted","gbps":9[0-9]\.'
"$@" measure --set transport=tcp,udp --set target_gbps=0.1 --set duration_s=0.3 -o measured.jsonl
[[ $(grep -c '"status":"measured","gbps":0\.[0-9]' measured.jsonl) == 2 ]]
"$@" compare measured.jsonl --exit-zero -o compared.jsonl
[[ $(grep -cE '"verdict":"(ok|slow|fast)"' compared.jsonl) == 2 ]]
"$@" report compared.jsonl "$scenarios/measured/spark-2026-07.csv" -o report.html
grep -q '<svg' report.html
echo "predict, measure, compare and report work"
