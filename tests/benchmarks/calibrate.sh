#!/usr/bin/env bash
# How well and how fast `calibrate` fits. Exits 1 on a miss.
#
#   ./bazelw run //tests/benchmarks:calibrate [-- left_out|cost|here ...]
set -euo pipefail
unset BUILD_WORKING_DIRECTORY
PATH=$PWD/cli:$PATH
scenarios=$PWD/scenarios
campaign=$scenarios/measured/spark-2026-07.csv
start=(--set "platform=$scenarios/priors/dgx-spark.yaml")
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"

missed=0
# report WHAT FIGURE CONDITION: the condition is awk's, on `x`.
report() {
  local verdict=met
  awk -v x="$2" "BEGIN { exit !($3) }" || verdict=MISSED missed=1
  printf '%-58s %8.2f   %-22s %s\n' "$1" "$2" "$3" "$verdict"
}
# over FILE FILTER: jq on all of the file's rows.
over() { jq -s "def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2; $2" "$1"; }
rows() { wiretwin "$@" --format jsonl 2>/dev/null; }

left_out() {
  for size in $(tail -n +2 "$campaign" | cut -d, -f4 | sort -u); do
    awk -F, -v size="$size" 'NR == 1 || $4 != size' "$campaign" >seen.csv
    awk -F, -v size="$size" 'NR == 1 || $4 == size' "$campaign" >unseen.csv
    wiretwin calibrate seen.csv "${start[@]}" -o fit.yaml >/dev/null
    jq -cn --slurpfile measured <(rows compare unseen.csv --set platform=fit.yaml --exit-zero) \
      --slurpfile predicted <(rows predict unseen.csv --set platform=fit.yaml) \
      '[$measured, $predicted] | transpose[] | .[1] + {measured: .[0].gbps}' >>held-out.jsonl
  done
  report "The DAQIRI report, each size left out: median error in %" \
    "$(over held-out.jsonl 'map(.gbps / .measured - 1 | fabs * 100) | median')" "x <= 3"
  report "Share inside their intervals, in %" \
    "$(over held-out.jsonl 'map(if .gbps_low <= .measured and .measured <= .gbps_high then 100 else 0 end) | add / length')" \
    "x >= 80 && x <= 97"
  report "Median width of an interval, in %" \
    "$(over held-out.jsonl 'map((.gbps_high - .gbps_low) / .gbps * 100) | median')" "x < 20"
}

cpu_seconds() { command time -f '%U' -o seconds "$@" &>/dev/null && cat seconds; }

cost() {
  local predicting fitting
  predicting=$(for _ in 1 2 3; do cpu_seconds wiretwin predict "$campaign"; done | sort -g | head -n 1)
  fitting=$(cpu_seconds wiretwin calibrate "$campaign" "${start[@]}")
  report "Fitting it ($fitting s) to predicting it ($predicting s)" "$(jq -n "$fitting / $predicting")" "x <= 200"
}

here() {
  cat >others.yaml <<'END'
duration_s: 1
cells:
  - {transport: tcp, payload_bytes: [256, 4096, 128KiB]}
  - {transport: [udp, dpdk], payload_bytes: [200, 1024, 4096]}
END
  # In turns: a virtual machine's speed drifts over minutes, which repeats in a row would not show.
  for _ in 1 2 3 4 5; do
    rows measure "$scenarios/calibration.yaml" --set repeats=1 >>seen.jsonl
    rows measure others.yaml >>unseen.jsonl
  done
  wiretwin calibrate seen.jsonl -o fit.yaml >/dev/null
  rows compare unseen.jsonl --set platform=fit.yaml --exit-zero >judged.jsonl
  local cells='group_by([.transport, .payload_bytes])' noise
  # shellcheck disable=SC2016  # The variables are jq's.
  noise=$(over judged.jsonl "$cells"' | map(map(.gbps) | (add / length) as $mean |
    map(pow(. / $mean - 1; 2)) | add / (length - 1) | sqrt * 100) | median')
  report "$(printf 'This machine, other sizes: median error in %% (noise %.1f)' "$noise")" \
    "$(over judged.jsonl "$cells | map(map(.error_pct) | median | fabs) | median")" "x <= 15 || x <= ${noise:0:4}"
}

(($#)) || set -- left_out cost here
for part in "$@"; do
  case $part in
    left_out) left_out ;;
    cost) cost ;;
    here) here ;;
    *) exit 2 ;;
  esac
done
exit $missed
