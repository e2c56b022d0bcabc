# shellcheck shell=bash
# What the fleet's tests share. With `needs_root` set, the script runs as the real root, in
# namespaces whose processes all end with it.
if [[ -n ${needs_root:-} && -z ${WIRETWIN_INSIDE:-} ]]; then
  WIRETWIN_INSIDE=1 exec unshare --net --mount --pid --fork --kill-child --mount-proc "$0" "$@"
fi
# shellcheck source=tests/hw/veth.sh
source tests/hw/veth.sh
# shellcheck source=tests/hw/bridge.sh
source tests/hw/bridge.sh
enter_own_namespaces "$@"
# shellcheck source=tests/e2e/checks.sh
source tests/e2e/checks.sh

# shellcheck disable=SC2034  # For the tests.
slow_tcp=(--set transport=tcp --set payload_bytes=8000 --format csv)
# shellcheck disable=SC2034
brief=("${slow_tcp[@]}" --set target_gbps=0.02 --set duration_s=0.3)

lacks() { ! grep -qF -- "$2" "$1" || fail "$1 holds: $2"; }

# workers_become COUNT: of this test's own, within 30 s.
workers_become() {
  for _ in {1..300}; do
    [[ $(pgrep --count --runstates R,S,D -x wiretwin-socket) != "$1" ]] || return 0
    sleep 0.1
  done
  fail "the workers never came to $1"
}

# no_worker_outlives COMMAND...: which starts two.
no_worker_outlives() {
  local signal running
  for signal in TERM KILL; do
    workers_become 0
    "$@" "${slow_tcp[@]}" --set target_gbps=0.001 --set duration_s=200 >out 2>err &
    running=$!
    workers_become 2
    kill -s $signal $running
    wait $running || true
    workers_become 0
  done
}
