# shellcheck shell=bash
# What the end-to-end tests share. Sourcing it moves to an empty scratch folder.
set -euo pipefail

export project=$PWD
export PATH=$project/cli:$PATH
mkdir -p "$TEST_TMPDIR/work"
cd "$TEST_TMPDIR/work"

fail() {
  echo "FAIL at line ${BASH_LINENO[-2]}: $*" >&2
  head -n 30 out err >&2
  exit 1
}

# exits CODE COMMAND...: leaves the command's output in `out` and `err`.
exits() {
  local code=0
  "${@:2}" >out 2>err || code=$?
  [[ $code == "$1" ]] || fail "exit $code, not $1: ${*:2}"
}

# holds FILE TEXT
holds() { grep -qF -- "$2" "$1" || fail "$1 lacks: $2"; }

# lines FILE COUNT
lines() { [[ $(wc -l <"$1") == "$2" ]] || fail "$1 does not have $2 lines"; }

# column FILE NAME: that column of a CSV file with no quoted commas before it, on one line.
column() {
  awk -F, -v name="$2" 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i; next }
    { printf "%s%s", (NR > 2 ? " " : ""), $at }' "$1"
}

# column_is FILE NAME VALUES
column_is() { [[ $(column "$1" "$2") == "$3" ]] || fail "$2 is '$(column "$1" "$2")', not '$3'"; }
