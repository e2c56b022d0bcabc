#!/usr/bin/env bash
# The commands that a page gives to reproduce it give the page's figures.
# shellcheck source=tests/e2e/checks.sh
source tests/e2e/checks.sh
ln -s "$project/scenarios" scenarios

# reproduce PAGE COMMAND [FLAG...]: runs the page's line for that command.
reproduce() {
  local line
  line=$(grep "^wiretwin $2 " "$1") || fail "$1 has no line for $2"
  exits 0 bash -c "$line ${*:3}"
}

# Pending rows count in neither the page's errors nor `compare`'s.
exits 0 wiretwin report scenarios/measured/spark-2026-06-03.csv -o draft.md
reproduce draft.md compare
read -r _ cells median mean worst < <(grep '^dpdk ' err | tr -d %)
grep -qE "^\| DPDK \| $cells \| .* \| $median \| $mean \| $worst \|$" draft.md || fail "the page has other errors"
holds draft.md "median error $(awk '$1 == "all" { print $3 }' err)"

# A search is repeated as a search.
exits 0 wiretwin predict --set software=daqiri --set payload_bytes=64,128 --set link_gbps=100 --loss-free -o clean.csv
exits 0 wiretwin report clean.csv -o clean.md
holds clean.md "the highest rate without loss"
reproduce clean.md predict --format csv
column_is out loss_pct "0 0"
paste <(column out gbps | tr ' ' '\n') <(column clean.csv gbps | tr ' ' '\n') |
  awk '$1 < 0.99 * $2 || $1 > 1.01 * $2 { exit 1 }' || fail "the search found other rates"

# Paced traffic on loopback has one rate on any machine.
exits 0 wiretwin measure --set transport=tcp,udp --set payload_bytes=1000 --set batch=1 --set target_gbps=0.01 \
  --set duration_s=1 -o loopback.csv
exits 0 wiretwin report loopback.csv -o loopback.md
holds loopback.md "none; inside one machine"
reproduce loopback.md measure
for name in transport payload_bytes target_gbps mtu status; do
  column_is again.csv $name "$(column loopback.csv $name)"
done
exits 0 wiretwin compare again.csv loopback.csv --exit-zero --format csv
[[ $(column out baseline_gbps | wc -w) == 2 ]] || fail "other cells were measured"
