#!/usr/bin/env bash
# `diagnose --rules` as an operator runs it.
# shellcheck source=tests/e2e/checks.sh
source tests/e2e/checks.sh

wiretwin() { wiretwin_alone "$@"; }
cp "$project"/tests/import/corpus/fleet_* "$project/scenarios/rules/fleet.yaml" .
check() { wiretwin diagnose --rules fleet_rules.yaml --baseline fleet_baseline.json "$@"; }

# A failure, a pass and bad input each have their own exit code.
exits 1 check fleet_results.jsonl
holds out "rack1-b  defective  Balance,Copy"
holds err "2 defective, 1 passed"
exits 0 check fleet_results.jsonl --exit-zero
head -n 1 fleet_results.jsonl >good.jsonl
exits 0 check good.jsonl --format jsonl
lines out 0
touch empty.jsonl
exits 2 check empty.jsonl
holds err "empty.jsonl: the file is empty"

exits 1 check fleet_results.jsonl --output-all -o all.json
holds all.json '"index": "rack1-a", "diagnosis/accept": true'
exits 1 check fleet_results.jsonl -o bad.md
holds bad.md "| 0.40% | -50.00% |"
exits 1 check - --format markdown <fleet_results.jsonl
cmp out bad.md || fail "markdown is not md"
exits 1 check fleet_results.jsonl -o bad.csv
column_is bad.csv node "rack1-c rack1-b"

exits 2 check fleet_results.jsonl --format excel
exits 2 check fleet_results.jsonl -o bad.xlsx
exits 2 check fleet_results.jsonl -o fleet_rules.yaml
holds err "it would be lost"
exits 2 wiretwin diagnose fleet_results.jsonl --rules fleet_rules.yaml
holds err "give --baseline"
exits 2 wiretwin diagnose fleet_results.jsonl --output-all
holds err "need --rules"
sed 's/x<-0.05/round(x)<0/' fleet_rules.yaml >beyond.yaml
exits 2 wiretwin diagnose fleet_results.jsonl --rules beyond.yaml
holds err "beyond.yaml:6: rule 'slow': criteria:"

# Rows: a fleet at half its rate passes against itself, and fails against the model.
cat >pairs.csv <<CSV
transport,roce_op,payload_bytes,hosts,link_gbps,src_host,dst_host,gbps,retries
roce,write,65536,2,100,a,b,49,0
roce,write,65536,2,100,b,c,49,0
roce,write,65536,2,100,c,a,49,0
CSV
exits 0 wiretwin diagnose pairs.csv --rules fleet.yaml --baseline pairs.csv
exits 1 wiretwin diagnose pairs.csv --rules fleet.yaml --format csv
column_is out node "a b c"
holds err "The baseline is the model's prediction"
exits 0 wiretwin diagnose pairs.csv --rules fleet.yaml --set link_gbps=50
# An unreachable host's rows have the default link, which must not raise the others' mark.
sed '1s/$/,status/; 2,$s/$/,measured/' pairs.csv | sed 's/,100,/,50,/' >down.csv
printf 'roce,write,65536,2,200,%s,d,,,failed\n' a b c >>down.csv
exits 1 wiretwin diagnose down.csv --rules fleet.yaml --format csv
column_is out node d
holds out "roce/gbps:65536(failed from a to d)"
exits 2 wiretwin diagnose pairs.csv --rules fleet_rules.yaml
holds err "such as 'roce/gbps:65536'"
