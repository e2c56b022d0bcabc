# shellcheck shell=bash
# wiretwin beside a peer. A virtual machine's speed can halve for seconds at a time, so each run is
# held against its neighbour.

pairs=${PAIRS:-15}

# in_pairs WHAT CONDITION OURS THEIRS [ARGUMENT...]: both commands print one figure. Prints the median
# ratio and its spread, and fails unless awk's CONDITION holds for it, as `x`.
in_pairs() {
  local figures round
  figures=$(mktemp)
  for ((round = 0; round < pairs; ++round)); do
    echo "$("$3" "${@:5}" || true),$("$4" "${@:5}" || true)"
  done >"$figures"
  # Under load a peer can print 0 or inf, which is no result. A run of ours that fails is a miss.
  awk -F, '$2 ~ /^[0-9.e+-]+$/ && $2 > 0 { print $1 / $2, $1 + 0, $2 }' "$figures" | sort -g |
    awk -v what="$1" -v target="$2" '{ ratio[NR] = $1; ours[NR] = $2; theirs[NR] = $3 } END {
      if (NR == 0) { print what ": the peer gave no result"; exit 1 }
      middle = int((NR + 1) / 2)
      x = ratio[middle]
      is_met = ratio[1] > 0 && ('"$2"')
      printf "%s: median ratio %.2f of %d pairs (%.4g to %.4g), from %.2f to %.2f; %s %s\n",
        what, x, NR, ours[middle], theirs[middle], ratio[1], ratio[NR], target, is_met ? "met" : "MISSED"
      exit !is_met
    }'
  round=$?
  rm "$figures"
  return $round
}

# column NAME: its figure in the one row of the CSV on standard input.
column() { awk -F, -v name="$1" 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i; next } { print $at }'; }
