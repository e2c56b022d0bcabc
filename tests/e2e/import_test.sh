#!/usr/bin/env bash
# Other tools' output, through the commands.
# shellcheck source=tests/e2e/checks.sh
source tests/e2e/checks.sh
corpus=$project/tests/import/corpus

exits 0 wiretwin import - --set link_gbps=100 -o rows.csv <"$corpus/write_bw.txt"
holds err "assumed platform=dgx-spark hosts=2 mtu=1500 rails=1"
column_is rows.csv gbps 90
column_is rows.csv link_gbps 100
# A default stays empty, so that it follows whichever platform is named later.
column_is rows.csv pcie_lanes ""

# A file is judged the same whether or not it was imported first.
exits 0 wiretwin compare rows.csv --tolerance 10 -o imported.csv
exits 0 wiretwin compare "$corpus/write_bw.txt" --set link_gbps=100 --tolerance 10 -o direct.csv
cmp imported.csv direct.csv || fail "the verdicts differ"
exits 1 wiretwin compare "$corpus/write_bw.txt" --set link_gbps=50
holds out impossible

exits 0 wiretwin compare "$corpus/iperf3_tcp.txt"
holds out unchecked
exits 0 wiretwin compare "$corpus/iperf3_tcp.txt" --set platform=dgx-spark --exit-zero
holds out predicted_gbps
exits 0 wiretwin compare "$corpus/all_gather.log" --exit-zero
holds out predicted_time_us
exits 1 wiretwin compare "$corpus/all_gather.log" --set link_gbps=25 --tolerance 60 --format csv
column_is out verdict "ok ok impossible"

exits 1 wiretwin import "$corpus/send_bw_sweep.txt" "$corpus/iperf3_udp.txt" --format csv
lines out 8
holds err "send_bw_sweep.txt:10: failed: perftest printed 0"

exits 0 wiretwin import "$corpus/bench_roce.yaml" -o scenario.yaml
exits 0 wiretwin predict scenario.yaml --set duration_s=0.01 --format csv
column_is out rx_depth 20

cp "$corpus/write_bw.txt" paste.txt
for command in import compare diagnose predict explain calibrate; do
  exits 2 wiretwin "$command" paste.txt -o ./paste.txt
  holds err "would be lost"
done
cmp paste.txt "$corpus/write_bw.txt" || fail "an input was replaced"

# Windows PowerShell's `>` writes UTF-16.
for order in LE BE; do
  { printf '\xef\xbb\xbf' && sed 's/$/\r/' "$corpus/write_bw.txt"; } | iconv -f UTF-8 -t "UTF-16$order" >wide.txt
  exits 0 wiretwin import wide.txt --set link_gbps=100 -o wide.csv
  cmp wide.csv rows.csv || fail "UTF-16 gives other rows"
done
head -c 101 wide.txt >cut.txt
exits 2 wiretwin import cut.txt
holds err "cut off or damaged"

# What is inferred does not depend on whether the file was imported first.
sed /INFO/d "$corpus/all_gather.log" >quiet.log
exits 0 wiretwin import quiet.log -o quiet.csv
exits 0 wiretwin diagnose quiet.log --exit-zero -o direct.csv
exits 0 wiretwin diagnose quiet.csv --exit-zero -o imported.csv
cmp imported.csv direct.csv || fail "the diagnoses differ"

echo "Dear diary" >other.txt
cp rows.csv before.csv
exits 2 wiretwin import other.txt -o rows.csv
holds err "expected results"
cmp rows.csv before.csv || fail "a refusal changed the output"

{
  echo transport,gbps
  seq -f tcp,%.0f 100001
} >long.csv
exits 2 wiretwin import long.csv
holds err "limit of 100000 rows"
