#!/usr/bin/env bash
# Fails if a source folder has grown past one job's size, or two types have one name.
set -euo pipefail
cd "$(dirname "$0")/.."

most_files=25
sources() { git ls-files --cached --others --exclude-standard model sim hw analysis cli packaging tools; }

crowded=$(sources | xargs dirname | sort | uniq -c |
  awk -v most=$most_files '$1 > most { print $2 " has " $1 " files; split it by job" }')

# A type inside a class goes by its owner's name too, so only those at a line's start count.
repeated=$(sources | grep -E '\.(h|cc|cu)$' |
  xargs grep -oP '^(class|struct|enum class) \K\w+(?=( final)?( :.*| \{.*)$)' |
  awk -F: '{ count[$2]++; files[$2] = files[$2] " " $1 }
    END { for (name in count) if (count[name] > 1) print name " names a type in each of" files[name] }')

if [[ $crowded$repeated ]]; then
  printf '%s\n' "$crowded" "$repeated" | sed '/^$/d' >&2
  exit 1
fi
