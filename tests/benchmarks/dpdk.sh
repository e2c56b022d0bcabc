#!/usr/bin/env bash
# Our DPDK backend beside dpdk-testpmd (txonly to rxonly) on memif, in turn, with the same frames,
# bursts, rings and cores. Exits 1 if the median ratio of their rates is below 0.95.
#
#   ./bazelw run //tests/benchmarks:dpdk
# shellcheck disable=SC2317  # in_pairs calls the functions.
set -euo pipefail
# shellcheck source=tests/benchmarks/pairs.sh
source tests/benchmarks/pairs.sh

burst=64
ring_log2=12
seconds=1

if ! command -v dpdk-testpmd >/dev/null; then
  echo "dpdk-testpmd is missing. Run: sudo apt-get install dpdk-dev" >&2
  exit 3
fi
mapfile -t cores < <(awk '$1 == "Cpus_allowed_list:" {
  for (i = split($2, ranges, ","); i > 0; i--) {
    last = split(ranges[i], ends, "-")
    for (core = ends[last]; core >= ends[1]; core--) print core
  } }' /proc/self/status)
if ((${#cores[@]} < 2)); then
  echo "the benchmark needs two cores" >&2
  exit 3
fi

scratch=$(mktemp -d)
trap 'jobs -p | xargs -r kill 2>/dev/null; wait; rm -rf "$scratch"' EXIT
printf 'near: {cores: [%s]}\nfar: {cores: [%s]}\n' "${cores[0]}" "${cores[1]}" >"$scratch/endpoints.yaml"

# Each of these two takes the payload's size, and prints packets a second.
run_ours() {
  cli/wiretwin measure --format csv --endpoints "$scratch/endpoints.yaml" --warm-up 0.5 \
    --set transport=dpdk --set payload_bytes="$1" --set batch="$burst" --set duration_s="$seconds" \
    --set tx_depth=$((1 << ring_log2)) --set rx_depth=$((1 << ring_log2)) | column pps
}

run_testpmd() {
  local frame=$(($1 + 64)) receiver sender
  start_testpmd server "${cores[1]}" "$frame" --forward-mode=rxonly --stats-period="$seconds"
  receiver=$!
  await server 'Port statistics' 1
  start_testpmd client "${cores[0]}" "$frame" --forward-mode=txonly --txpkts="$frame" --stats-period=60
  sender=$!
  # The period in which frames start to arrive is the warm-up.
  await server 'Rx-pps: *[1-9]' 2
  awk '$1 == "Rx-pps:" && $2 > 0 && ++seen == 2 { print $2 }' "$scratch/server"
  kill -9 "$sender" "$receiver"
  wait "$sender" "$receiver" 2>/dev/null || true
}

# start_testpmd ROLE CORE FRAME OPTION...: its idle main thread shares the forwarding thread's core.
start_testpmd() {
  local buffer=$((($3 + 63) / 64 * 64))
  : >"$scratch/$1"
  RUNTIME_DIRECTORY=$scratch stdbuf -oL dpdk-testpmd --lcores "0@$2,1@$2" --no-huge -m 512 --no-pci \
    --no-shconf --no-telemetry \
    --vdev "net_memif0,role=$1,socket=wiretwin-testpmd-$$,socket-abstract=yes,bsize=$buffer,rsize=$ring_log2" \
    -- --burst="$burst" --mbuf-size=$((buffer < 2048 ? 2176 : buffer + 128)) --total-num-mbufs=4096 \
    --mbcache=512 --no-mlockall --no-flush-rx "${@:4}" </dev/null >"$scratch/$1" 2>&1 &
}

# await ROLE PATTERN TIMES
await() {
  local deadline=$((SECONDS + 30))
  until (($(grep -c "$2" "$scratch/$1") >= $3)); do
    if ((SECONDS > deadline)); then
      echo "testpmd did not run:" >&2
      tail "$scratch"/{server,client} >&2
      jobs -p | xargs -r kill -9
      exit 1
    fi
    sleep 0.5
  done
}

status=0
for payload in 64 8000; do
  in_pairs "DPDK on memif, $payload B, beside testpmd" "x >= 0.95" run_ours run_testpmd $payload || status=1
done
exit $status
