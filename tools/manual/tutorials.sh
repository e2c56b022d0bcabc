#!/usr/bin/env bash
# Follows pages as a reader would, each in an empty folder, with the wiretwin on PATH.
# docs/development.md says what each kind of code block means.
#
#   tools/manual/tutorials.sh PAGE...
set -euo pipefail
scenarios=$(realpath "$(dirname "$0")/../../scenarios")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
output=$scratch/output
failures=0

fail() {
  echo "$page:$line_number: $1" >&2
  sed 's/^/    /' "$output" >&2
  failures=$((failures + 1))
}

run() {
  local expected=0 status=0
  [[ ! $1 =~ \#\ exits\ ([0-9 or]+) ]] || expected=${BASH_REMATCH[1]}
  (cd "$folder" && timeout 120 bash -o pipefail -c "${1/#.\/bazelw run \/\/:wiretwin --/wiretwin}") \
    </dev/null >"$output" 2>&1 || status=$?
  [[ " $expected " == *" $status "* ]] || fail "exit code $status, not $expected: $1"
  commands=$((commands + 1))
}

# Some line of the output must have these words in this order; `...` stands for what is left out.
expect_line() {
  shown=$1 awk '
    BEGIN { last = split(ENVIRON["shown"], all); for (i = 1; i <= last; i++) if (all[i] != "...") words[++count] = all[i] }
    { seen = 0; for (i = 1; i <= NF && seen < count; i++) seen += ($i "" == words[seen + 1] "") }
    seen == count { found = 1 }
    END { exit !found }' "$output" || fail "the output has no such line: $1"
}

follow() {
  local line block="" pending="" file=""
  while IFS= read -r line; do
    line_number=$((line_number + 1))
    if [[ $line == '```'* ]]; then
      if [[ -n $block ]]; then
        block=""
      elif [[ $line =~ title=\"([^\"]+)\" ]]; then
        block="file"
        file=$folder/${BASH_REMATCH[1]}
        : >"$file"
      else
        block=${line#'```'}
        [[ $block =~ ^(sh|console|text)$ ]] || fail "a block must be sh, console or text, or have a title"
        block=${block:-text}
      fi
    elif [[ $block == file ]]; then
      printf '%s\n' "$line" >>"$file"
    elif [[ $block == sh && $line == '# Needs real hardware'* ]]; then
      block=text
      skipped=$((skipped + 1))
    elif [[ $block == sh && $line == ./bazelw* ]]; then
      block=text # tests/packaging/readme_commands.sh runs those.
    elif [[ $block == console && -z $pending && $line != '$ '* ]]; then
      expect_line "$line"
    elif [[ $block =~ ^(sh|console)$ && -n $line ]]; then
      pending+=${line#'$ '}$'\n'
      if [[ $line != *\\ ]]; then
        run "$pending"
        pending=""
      fi
    fi
  done <"$page"
}

for page; do
  folder=$(mktemp -d -p "$scratch")
  cp -r "$scenarios" "$folder"
  : >"$output"
  line_number=0 commands=0 skipped=0
  follow
  if compgen -G "$folder/*.py" >/dev/null; then
    run "ruff check *.py && mypy --strict --ignore-missing-imports *.py"
  fi
  ((commands > 0)) || fail "no command ran"
  echo "$page: commands run: $commands; blocks skipped for want of hardware: $skipped"
done
((failures == 0))
