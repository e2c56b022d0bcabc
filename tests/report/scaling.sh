#!/usr/bin/env bash
# The CPU time of a report of 10,000 rows, against one of 1,000; and the memory that `compare` and
# `report` take for 100,000. Exits 1 on a miss.
#
#   ./bazelw run //tests/report:scaling [-- --predict]
#
# With --predict the time includes simulating the cells.
set -euo pipefail
unset BUILD_WORKING_DIRECTORY
PATH=$PWD/cli:$PATH
flags=(--no-predict)
[[ ${1-} != --predict ]] || flags=()
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"

# sweep SIZES: 100 made-up cells for each size, over one range of sizes. No two are the same cell.
sweep() {
  awk -v sizes="$1" 'BEGIN {
    print "software,transport,payload_bytes,batch,target_gbps,gbps,loss_pct,status,note"
    for (size = 1; size <= sizes; size++)
      for (batch = 1; batch <= 10; batch++)
        for (target = 0; target < 100; target += 10)
          printf "daqiri,dpdk,%d,%d,%d,%.2f,0,measured,row %d\n", size * 8000 / sizes, batch * 256,
            target, (target ? target : 100) * (0.6 + 0.4 * size / sizes), ++row
  }'
}

# seconds FILE PAGE: the least of three runs.
seconds() {
  local TIMEFORMAT='%U %S'
  for _ in 1 2 3; do
    { time wiretwin_alone report "$1" -o "$2" "${flags[@]}" 2>/dev/null; } 2>&1 || exit
  done | awk '{ print $1 + $2 }' | sort -g | sed -n 1p
}

sweep 10 >small.csv
sweep 100 >large.csv
missed=0
for page in page.html page.md; do
  small=$(seconds small.csv $page)
  large=$(seconds large.csv $page)
  awk -v page=$page -v small="$small" -v large="$large" -v bytes="$(wc -c <$page)" 'BEGIN {
    ratio = large / small
    printf "%-9s  1,000 rows: %.2f s  10,000 rows: %.2f s, %.1f MB  ratio %.1f, at most 13: %s\n",
      page, small, large, bytes / 1e6, ratio, ratio <= 13 ? "met" : "MISSED"
    exit ratio > 13
  }' || missed=1
done

# 10,000 different cells, each measured ten times.
{ cat large.csv; for _ in {1..9}; do tail -n +2 large.csv; done; } >largest.csv
for command in "compare --exit-zero -o out.csv" "compare --exit-zero -o out.txt" "report -o page.html"; do
  # shellcheck disable=SC2086  # It is several words.
  command time -f %M -o peak wiretwin_alone $command largest.csv --set duration_s=0.01 2>/dev/null
  awk -v command="$command" '{ megabytes = $1 * 1.024 / 1000
    printf "%-32s 100,000 rows: %.0f MB, at most 400: %s\n", command, megabytes, megabytes <= 400 ? "met" : "MISSED"
    exit megabytes > 400 }' peak || missed=1
done
exit $missed
