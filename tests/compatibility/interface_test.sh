#!/usr/bin/env bash
# Every command keeps the flags of version 1, and its columns in their order. More may join them.
# shellcheck source=tests/e2e/checks.sh
source tests/e2e/checks.sh

exits 0 wiretwin --help
exits 0 wiretwin --version
holds out "wiretwin "

exits 0 bash "$project/tests/compatibility/interface.sh"
mv out now
items() { sed -n "s/^$2: //p" "$1" | tr ' ' '\n'; }

released=$project/tests/compatibility/version_1/interface.txt
lines "$released" 28
mapfile -t topics < <(cut -d: -f1 "$released")
for topic in "${topics[@]}"; do
  items "$released" "$topic" >wanted
  items now "$topic" | grep -Fxf wanted >kept || true
  if [[ $topic == flags* ]]; then
    sort -o wanted wanted
    sort -o kept kept
  fi
  diff wanted kept >out || fail "the $topic have changed"
done
