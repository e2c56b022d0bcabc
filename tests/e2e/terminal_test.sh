#!/usr/bin/env bash
# What a person at a terminal of 80 columns sees.
# shellcheck source=tests/e2e/checks.sh
source tests/e2e/checks.sh
ln -s "$project/scenarios" scenarios
measured=scenarios/measured

# shown CODE COMMAND...: leaves in `out` what a terminal would show of both streams, which must fit it.
shown() {
  exits "$1" env -u COLUMNS TERM=xterm SHELL=/bin/bash script --quiet --return \
    --command "stty cols 80 rows 24; $(printf '%q ' "${@:2}")" /dev/null </dev/null
  sed -i -E 's/\x1b\[[0-9;]*[A-Za-z]//g; s/\r$//; s/.*\r//' out
  [[ -s out ]] || fail "nothing was shown: ${*:2}"
  (($(LC_ALL=C.UTF-8 wc -L <out) <= 80)) || fail "a line wraps: ${*:2}"
}
last_line_holds() { tail -n "${2:-1}" out | grep -qF -- "$1" || fail "the end lacks: $1"; }

# The README's first command is one screen, and its rows are still there for the asking.
export RUNFILES_DIR=$project/..
exits 0 scenarios/dgx_spark.sh --format csv
lines out 67
shown 0 scenarios/dgx_spark.sh
(($(wc -l <out) <= 24)) || fail "it is more than one screen"
holds out "median error"
holds out "Try first"

# Every command fits.
shown 0 wiretwin help
for command in $(awk '/^Subcommands/ { on = 1; next } on && /^  [a-z]/ { print $1 }' out | tee commands); do
  shown 0 wiretwin help "$command"
  holds out "wiretwin $command"
done
lines commands 11
for scenario in digitiser drop_curve_matrix collectives llm_on_sparks training_step all_reduce_beside_incast; do
  shown 0 wiretwin predict "scenarios/$scenario.yaml"
done
shown 0 wiretwin explain --set software=daqiri --set payload_bytes=64 --set link_gbps=100
shown 0 wiretwin explain scenarios/llm_on_sparks.yaml --set ranks=2 --set llm_tokens=4096
shown 0 wiretwin measure --set transport=tcp,udp --set duration_s=0.1
shown 0 wiretwin calibrate $measured/spark-perftest.csv -o mine.yaml
shown 1 wiretwin diagnose $measured/spark-rnr.csv
shown 0 wiretwin import $measured/spark-latency.csv
shown 0 wiretwin merge $measured/spark-2026-06-03.csv $measured/spark-2026-07.csv
shown 0 wiretwin doctor
for topic in settings platforms software columns dgx-spark nccl; do
  shown 0 wiretwin list $topic
done
holds out "collective.launch_cost"
shown 2 wiretwin report "$(printf 'a-long-name-%.0s' {1..12}).csv" -o page.html

# The columns that answer the question stay, and the answer is last.
shown 0 wiretwin compare $measured/spark-2026-07.csv
grep -qE '^transport .* gbps .* verdict' out || fail "the verdict is not beside its cell"
last_line_holds "66 ok"
shown 0 wiretwin compare $measured/spark-nccl.csv
holds out "GB/s"
shown 0 wiretwin predict --set software=daqiri --set payload_bytes=64 --set link_gbps=100
grep -qE 'loss_pct +lost_at' out || fail "a loss has no place"

# A user may choose the columns, and a file keeps them all.
shown 0 wiretwin predict --set payload_bytes=1K,2K --columns 'Payload Bytes,cpu_rx_pct'
[[ $(head -n 1 out | xargs) == "payload_bytes cpu_rx_pct" ]] || fail "other columns are shown"
shown 2 wiretwin predict --columns gpbs
holds out "did you mean 'gbps'"
exits 0 wiretwin predict --format csv
mv out whole.csv
COLUMNS=40 exits 0 wiretwin predict --format csv --columns gbps
cmp out whole.csv

# Typing mistakes and sizes.
shown 2 wiretwin predcit
holds out "'predict'?"
exits 0 wiretwin predict --set transport=roce --set payload_bytes=4K..16K,1M --format csv
column_is out payload_bytes "4096 8192 16384 1048576"
exits 0 wiretwin predict --set collective=all_reduce
holds err "software=nccl"

# Formats that are neither written nor read are named.
exits 2 wiretwin predict -o rows.xlsx
holds err ".xlsx"
[[ ! -e rows.xlsx ]] || fail "a refusal left a file"
gzip -c whole.csv >rows.csv.gz
exits 2 wiretwin compare rows.csv.gz
holds err "gzip"

# Markdown has the summary too, and keeps a user's text as text.
printf 'transport,payload_bytes,gbps,note\nroce,65536,100,<b>a|b</b>\n' >noted.csv
exits 0 wiretwin compare noted.csv --format markdown --columns gbps,verdict,note
holds out "| 100.00 | ok |"
holds out "1 ok"
! grep -qF -e '<b>' -e 'a|b' out || fail "a note became markup"

# Two logs of a collective stand like beside like.
for time in 1000 2000; do
  printf 'software,collective,ranks,payload_bytes,time_us,status\nnccl,all_gather,2,8000000,%s,measured\n' $time >$time.csv
done
exits 1 wiretwin compare 2000.csv 1000.csv --columns busbw_GB/s,baseline_GB/s
[[ $(tail -n 1 out | xargs) == "2.00 4.00" ]] || fail "the bandwidths are not both bus bandwidths"

# A baseline's print-out may be faster than the machine that an import assumes.
for gbps in 150 190; do
  printf ' RDMA_Write BW Test\n#bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]\n65536 1000 %s %s %s\n' \
    "$gbps" "$gbps" "$(awk "BEGIN { print $gbps / 524.288 }")" >"$gbps.txt"
done
exits 0 wiretwin compare 190.txt 190.txt
exits 1 wiretwin compare 150.txt 190.txt --format csv
column_is out verdict slow

# The brief does not hide a fault, and a mistyped short name has its nearest.
exits 1 wiretwin compare 150.txt --brief --set link_gbps=400
holds out "disagree with the model: 1"
exits 2 wiretwin predict --set paylod=4K
holds err "did you mean 'payload_bytes'"
