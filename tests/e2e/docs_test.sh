#!/usr/bin/env bash
# The generated reference page matches the code.
# shellcheck source=tests/e2e/checks.sh
source tests/e2e/checks.sh

"$project/tools/reference" >reference.md
diff "$project/docs/reference.md" reference.md || {
  echo "Stale. Run: ./bazelw run //tools:reference >docs/reference.md" >&2
  exit 1
}

# That file counts pages of the default size, and 2048 of 1 GiB are all of a machine's memory.
if grep -R 'vm[./]nr_hugepages' "$project/docs"; then
  fail "a hugepage command must name the page size"
fi
