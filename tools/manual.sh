#!/usr/bin/env bash
# Builds the manual into site/, and checks it. WIRETWIN is a built program, with its workers.
#
#   tools/manual.sh --check WIRETWIN [STEP...]   # every step, or those named
#   tools/manual.sh --update WIRETWIN            # rewrites the performance pages
set -euo pipefail
all_steps=(site api links prose performance tutorials)

usage() {
  echo "usage: $0 --check WIRETWIN [STEP...] | --update WIRETWIN" >&2
  echo "WIRETWIN is a built program, such as bazel-bin/cli/wiretwin. Steps: ${all_steps[*]}" >&2
  exit 2
}

[[ ${1:-} =~ ^--(check|update)$ && -f ${2:-} && -x $2 ]] || usage
mode=$1
wiretwin=$(realpath "$2")
steps=("${@:3}")
((${#steps[@]})) || steps=("${all_steps[@]}")
for step in "${steps[@]}"; do
  [[ " ${all_steps[*]} " == *" $step "* ]] || usage
done

cd "$(dirname "$0")/.."
# shellcheck source=tools/install.sh
source tools/install.sh
export LC_ALL=C.UTF-8
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/bin"
ln -s "$wiretwin" "$scratch/bin/wiretwin"
PATH=$scratch/bin:$PATH

install_tools() {
  need_command mkdocs mkdocs
  need_command doxygen doxygen
  need_file /usr/share/mkdocs/themes/material mkdocs-material
  need_file /usr/share/hunspell/en_GB.dic hunspell-en-gb
  need_file /usr/lib/python3/dist-packages/pandas python3-pandas
  need_file /usr/bin/mypy mypy
  install_packages
  need_from_conda ruff 0.16
  need_from_conda lychee 0.23
  need_from_conda vale 3.13
  # Another Python on PATH would not see Debian's packages.
  ln -s /usr/bin/python3 /usr/bin/mypy "$scratch/bin"
  PATH=$scratch/bin:$PATH
}

check_site() { mkdocs build --strict; }

check_api() { doxygen tools/manual/Doxyfile; }

check_links() {
  # Doxygen links to a class's nested classes even where it hides them all as private.
  lychee --offline --include-fragments --no-progress --root-dir "$PWD/site" \
    --exclude '/doxygen/.*#nested-classes$' README.md 'site/**/*.html'
}

check_prose() { vale --output=line README.md docs; }

check_performance() {
  tools/manual/performance.sh "$scratch/fresh" || return
  diff --recursive --brief "$scratch/fresh/docs/performance" docs/performance && return
  echo "The performance pages are stale. Run: tools/manual.sh --update $wiretwin" >&2
  return 1
}

check_tutorials() { tools/manual/tutorials.sh README.md docs/{quick-start,explaining}.md docs/{tutorials,recipes}/*.md; }

if [[ $mode == --update ]]; then
  tools/manual/performance.sh "$scratch/fresh"
  rm -rf docs/performance
  mv "$scratch/fresh/docs/performance" docs/performance
  exit
fi

install_tools
failed=()
for step in "${steps[@]}"; do
  echo "-- $step (at $SECONDS s)"
  "check_$step" || failed+=("$step")
done
if ((${#failed[@]})); then
  echo "Failed: ${failed[*]}" >&2
  exit 1
fi
echo "Passed in $SECONDS s: ${steps[*]}"
