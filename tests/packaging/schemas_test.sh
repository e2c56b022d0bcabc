#!/usr/bin/env bash
# The JSON Schemas are current, and a real validator agrees with wiretwin about files.
# shellcheck source=tests/e2e/checks.sh
source tests/e2e/checks.sh

mkdir fresh
"$project/tools/schemas" fresh
diff -r "$project/schemas" fresh || {
  # shellcheck disable=SC2016  # For the reader's shell.
  echo 'Stale. Run: ./bazelw run //tools:schemas -- "$PWD/schemas"' >&2
  exit 1
}

# judge SCHEMA FILE...: a line for each YAML document in the files, by Debian's python3-jsonschema.
judge() {
  /usr/bin/python3 - "$project/schemas/$1.schema.json" "${@:2}" <<'PYTHON'
import json, sys, jsonschema, yaml
schema = json.load(open(sys.argv[1]))
jsonschema.Draft7Validator.check_schema(schema)
for path in sys.argv[2:]:
    for item in map(json.loads, open(path)) if path.endswith(".jsonl") else [yaml.safe_load(open(path))]:
        error = next(jsonschema.Draft7Validator(schema).iter_errors(item), None)
        print("bad" if error else "good", path, error.message[:200] if error else "")
PYTHON
}

# all_are VERDICT SCHEMA FILE...
all_are() {
  exits 0 judge "${@:2}"
  holds out "$1 "
  ! grep -v "^$1 " out || fail "those are not $1"
}

# files PREFIX EXTENSION: one for each line of the input.
files() { awk -v name="$1%02d.$2" '{ print >sprintf(name, NR) }'; }

all_are good scenario "$project"/scenarios/*.yaml

files good yaml <<'YAML'
{version: 1, name: a, description: b, transport: roce, payload_bytes: [64, 64KiB, 1.5 MB]}
{link_gbps: [100 Gb/s, 12.5GB/s, 25G], duration_s: [1e-3, 500 us, 2min]}
{target_gbps: [0, 0.5], overlap: [true, "off"]}
{pcie.max_payload: [256, 512 B]}
{pcie: {max_payload: 256}}
{mtu: 1500, cells: [{transport: tcp, pairs: [1, 2]}, {pcie: {lanes: 8}}]}
YAML
files bad yaml <<'YAML'
{payload_byte: 64}
{transport: rdma}
{transport: [tcp, rdma]}
{mtu: 100}
{pairs: 1.5}
{pairs: 2 B}
{pairs: []}
{pairs: [[1, 2]]}
{pairs: }
{payload_bytes: 64 ms}
{target_gbps: 0.00001}
{overlap: maybe}
{platform: ""}
{version: 2}
{pcie.nothing: 1}
{pcie: {nothing: 1}}
{pcie: {lanes: 99}}
{cells: []}
{cells: [{mtu: 100}]}
{cells: [{cells: [{mtu: 1500}]}]}
[1, 2]
YAML
all_are good scenario good*.yaml
all_are bad scenario bad*.yaml
for file in good*.yaml; do exits 0 wiretwin predict "$file" --set duration_s=1ms -o "$file.jsonl"; done
for file in bad*.yaml; do exits 2 wiretwin predict "$file"; done

exits 0 wiretwin measure --set transport=udp --set target_gbps=0.1 --set duration_s=0.2 -o measured.jsonl
printf 'transport,link_gbps,gbps,rack\nroce,100,24.5,B2\n' >slow.csv
exits 0 wiretwin compare slow.csv --exit-zero -o compared.jsonl
exits 0 wiretwin diagnose slow.csv --exit-zero -o diagnosed.jsonl
exits 0 wiretwin import "$project/scenarios/measured/spark-2026-07.csv" -o imported.jsonl
all_are good row ./*.jsonl "$project/tests/compatibility/version_1/results.jsonl"

files bad jsonl <<'JSON'
{"gbps": 1}
{"schema_version": 2}
{"schema_version": 1, "gbps": "fast"}
{"schema_version": 1, "gbps": -1}
{"schema_version": 1, "loss_pct": 101}
{"schema_version": 1, "status": "guessed"}
{"schema_version": 1, "pairs": [1, 2]}
{"schema_version": 1, "pcie.lanes": 1.5}
JSON
all_are bad row bad*.jsonl
