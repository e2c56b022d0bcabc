#!/usr/bin/env bash
# `report`, as a user runs it.
# shellcheck source=tests/e2e/checks.sh
source tests/e2e/checks.sh
wiretwin() { wiretwin_alone "$@"; }

# A published campaign has every part that it has data for, the same each time and in any folder.
draft=$project/scenarios/measured/spark-2026-06-03.csv
mkdir first second
exits 0 wiretwin report "$draft" -o first/draft.md
exits 0 wiretwin report "$draft" -o second/draft.md --threads 1
diff -r first second >out || fail "two reports differ"
for title in Summary "Measured beside predicted" "Throughput against size" "Payload by batch" \
  "Payload by target" "Drop curves" "Bottleneck map" "Cells without a fresh figure" \
  "System under test" "How to reproduce it" "Every row"; do
  holds first/draft.md "## $title"
done
holds first/draft.md "Note: no figure; planned on localhost"
diff <(sed -n 's/^!\[.*\](\(.*\))$/\1/p' first/draft.md | sort) \
  <(find first -name '*.svg' -printf '%f\n' | sort) >out || fail "links and figures differ"
diff <(grep -o '\[\^[0-9]*\][^:]' first/draft.md | tr -dc '0-9\n' | sort -u) \
  <(grep -o '^\[\^[0-9]*\]:' first/draft.md | tr -dc '0-9\n' | sort) >out ||
  fail "footnotes and their marks differ"

# Traffic that changes with time has sections of its own, and no figure is rounding noise.
for each in "digitiser:Queues over time" "all_reduce_beside_incast:Completion times" "training_step:Collectives"; do
  exits 0 wiretwin predict "$project/scenarios/${each%:*}.yaml" -o predicted.csv
  exits 0 wiretwin report predicted.csv -o predicted.md
  holds predicted.md "## ${each#*:}"
  ! grep -E '[0-9]e-1[0-9]' predicted.md >out || fail "rounding noise is shown"
done

# The commands work when pasted, whatever the names hold, and write the same page.
rows="it's \$(touch ran) \`\`\`"$'\n'"rows.csv"
platform='<i>my|box*.yaml'
echo 'base: dgx-spark' >"$platform"
printf 'transport,payload_bytes,gbps\nroce,4096,30\nroce,8192,50\n' >"$rows"
exits 0 wiretwin predict "$rows" --set "platform=$platform" -o ./-predicted.csv
arguments=(--title "-a 'title'; touch ran" --set "platform=$platform" --tolerance 7)
exits 0 wiretwin report "${arguments[@]}" -o 'my page.md' -- "$rows" -predicted.csv
holds 'my page.md' "](my%20page-size-1.svg)"
grep -v '^wiretwin ' 'my page.md' | grep -F '<i>' && fail "a path became markup"
grep '^wiretwin ' 'my page.md' | grep -v '^wiretwin measure' >commands.sh
lines commands.sh 3
grep '^wiretwin ' 'my page.md' >before
rm 'my page.md'
# shellcheck source=/dev/null
source commands.sh >out 2>err
diff before <(grep '^wiretwin ' 'my page.md') >out || fail "the command wrote another page"
[[ ! -e ran ]] || fail "a name ran as a command"

# Compared rows, and JSON Lines from standard input.
exits 0 wiretwin compare "$rows" --exit-zero -o compared.jsonl
exits 0 wiretwin report - -o compared.HTML <compared.jsonl
holds compared.HTML "Predictions come from the files"
holds compared.HTML "default-src 'none'"

# No input is lost, and a refusal writes nothing.
cp "$rows" rows.md
exits 2 wiretwin report rows.md -o rows.md
cp "$rows" page-size-1.svg
exits 2 wiretwin report page-size-1.svg -o page.md
holds err "a figure would replace this file"
cmp "$rows" rows.md
cmp "$rows" page-size-1.svg
exits 2 wiretwin report "$rows" "./$rows" -o page.md
holds err "named twice"
exits 2 wiretwin report "$draft" --set link_gbps=100,200 -o page.md
holds err "give one value"
exits 2 wiretwin report "$rows"
holds err ".html or .md"
exits 2 wiretwin report "$rows" -o missing/page.html
exits 2 wiretwin report missing.csv -o page.md
[[ ! -e page.md && ! -e page-predicted-against-measured.svg ]] || fail "a refusal left a file"
