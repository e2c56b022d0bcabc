#!/usr/bin/env bash
# The generated reference page matches the code.
# shellcheck source=tests/e2e/checks.sh
source tests/e2e/checks.sh

"$project/tools/reference" >reference.md
diff "$project/docs/reference.md" reference.md || {
  echo "Stale. Run: ./bazelw run //tools:reference >docs/reference.md" >&2
  exit 1
}
