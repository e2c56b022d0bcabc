#!/usr/bin/env bash
# Prints the flags and the columns of the `wiretwin` on PATH, a line for each command. A flag that
# takes a value ends in `=`. It writes files into the current folder.
set -euo pipefail

for command in predict measure compare calibrate explain diagnose import merge report doctor; do
  wiretwin "$command" --help | awk -v command="$command" 'BEGIN { printf "flags of %s:", command }
    /^  -/ { mark = substr($0, length($1) + 4, 1) ~ /[^ ]/ ? "=" : ""
             for (i = 1; i <= split($1, names, ","); i++) printf " %s%s", names[i], mark }
    END { print "" }'
done

printf 'transport,payload_bytes,gbps,status,date\nroce,65536,50,measured,2026-01-01\n' >rows.csv
echo '{"node": "a", "copy/rate": 1}' >nodes.jsonl
echo "superbench: {rules: {r: {function: value, criteria: 'lambda x:x>0', categories: c, metrics: copy/rate}}}" >rules.yaml

# columns NAME ARGUMENT...: exit code 1 only says that a row disagreed.
columns() {
  wiretwin "${@:2}" --format csv >columns.csv 2>columns.err || (($? == 1))
  echo "columns of $1: $(head -n 1 columns.csv | tr ' ,' '_ ')"
  wiretwin "${@:2}" --format jsonl >columns.jsonl 2>columns.err || (($? == 1))
  echo "keys of $1: $(head -n 1 columns.jsonl | grep -oE '[{,] ?"[^"]+":' | cut -d'"' -f2 | tr ' ' _ | paste -sd' ')"
}
columns predict predict rows.csv
columns measure measure --set transport=tcp --set duration_s=0.05 --set placement=unpinned --warm-up 0
columns compare compare rows.csv
columns explain explain rows.csv
columns diagnose diagnose rows.csv
columns rules diagnose nodes.jsonl --rules rules.yaml
columns import import rows.csv
columns merge merge rows.csv rows.csv
columns doctor doctor
