# shellcheck shell=bash
# What the DPDK tests share.
# shellcheck source=tests/e2e/checks.sh
source tests/e2e/checks.sh

# A short cell; later settings override these.
# shellcheck disable=SC2034
measure=(wiretwin measure --format csv --warm-up 0.05 --set transport=dpdk --set duration_s=0.3)

# each_row CONDITION: an awk condition on the columns of `out`, as in `c["gbps"] > 0`.
each_row() {
  awk -F, 'NR == 1 { split($0, names); next } { for (i in names) c[names[i]] = $i }
    !('"$1"') { bad = 1 } END { exit bad || NR < 2 }' out || fail "not so in every row: $1"
}

all_arrived() {
  each_row 'c["status"] == "measured" && c["total_sent"] > 0 && c["total_sent"] == c["total_received"]'
  ! grep -q 'out of order' out || fail "packets came out of order"
}

# endpoints NEAR FAR: writes endpoints.yaml from the insides of two YAML maps.
endpoints() { printf 'near: {%s}\nfar: {%s}\n' "$1" "$2" >endpoints.yaml; }

# eventually COMMAND...
eventually() {
  local deadline=$((SECONDS + 60))
  until "$@"; do
    ((SECONDS < deadline)) || fail "never came true: $*"
    sleep 0.05
  done
}
