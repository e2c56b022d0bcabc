# shellcheck shell=bash
# shellcheck source=tests/hw/veth.sh
source tests/hw/veth.sh
enter_own_namespaces "$@"
# shellcheck source=tests/e2e/checks.sh
source tests/e2e/checks.sh
make_veth

# shellcheck disable=SC2034  # For the tests.
brief=(--set duration_s=0.3 --format csv)

# is EXPRESSION: true by awk's arithmetic.
is() { awk "BEGIN { exit !($1) }" || fail "not so: $1"; }

# eventually COMMAND...
eventually() {
  for _ in {1..600}; do
    if "$@"; then return 0; fi
    sleep 0.05
  done
  fail "never happened: $*"
}

# counter NAMESPACE NAME: the kernel's own count.
counter() { ip netns exec "$1" nstat -asz "$2" | awk 'NR == 2 { print $2 }'; }

# start COMMAND...: in the background, as `running`.
start() {
  "$@" >out 2>err &
  running=$!
}

# ends_with CODE
ends_with() {
  local code=0
  wait "$running" || code=$?
  [[ $code == "$1" ]] || fail "exit $code, not $1"
}
