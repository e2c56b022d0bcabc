#!/usr/bin/env bash
# Bursts, stalls, time-outs and ping-pong with real traffic on loopback and memif. A busy machine can
# only make things later, so each bound is on the side that it cannot move.
# shellcheck source=tests/e2e/checks.sh
source tests/e2e/checks.sh

is() { awk "BEGIN { exit !($1) }" || fail "not so: $1"; }

for transport in "$@"; do
  measure=(wiretwin measure --format csv --warm-up 0 --check-payload --set "transport=$transport"
    --set duration_s=0.4 --set payload_bytes=1000)
  counted=$([[ $transport == dpdk ]] && echo 1064 || echo 1000)

  echo "$transport: no more goes than the bursts hold"
  exits 0 "${measure[@]}" --set target_gbps=0.02 --set burst_us=20000 --set burst_period_us=100000 --set batch=7
  is "$(column out total_sent) <= 4 * 0.02e9 * 0.02 / 8 / $counted + 1"
  column_is out total_received "$(column out total_sent)"

  echo "$transport: messages wait out a stall"
  exits 0 "${measure[@]}" --set target_gbps=0.002 --set batch=1 --set stall_us=100000 --set stall_period_us=200000
  is "$(column out latency_p99_us) > 50000"

  echo "$transport: a buffer that never fills is computed on after its time-out, and rightly"
  exits 0 "${measure[@]}" --set target_gbps=0.0001 --set batch=1 --set workload=fft --set fft_length=16 \
    --set workload_device=cpu --set workload_batch=64 --set workload_timeout_us=20000
  is "$(column out result_latency_p50_us) >= 20000"

  echo "$transport: ping-pong has one message under way"
  exits 0 "${measure[@]}" --set direction=ping-pong
  column_is out total_received "$(column out total_sent)"
  column_is out corrupt_packets 0
  # At most half of all times can be above twice their mean.
  is "$(column out latency_p50_us) > 0 && 2 * $(column out latency_p50_us) <= 2.1e6 / $(column out pps)"
done

echo "What only the simulator can run is refused before the first cell"
echo 'flows: [{from: 1, to: 2}]' >flows.yaml
exits 2 wiretwin measure --set traffic=flows.yaml
holds err "only predict takes a traffic file"
exits 2 wiretwin measure --set transport=udp --set sender_platform=fpga
holds err "is only a port"
lines out 0
exits 2 wiretwin measure --set transport=udp --set sender_link_gbps=10
holds err "sender_link_gbps: it describes a second host"
exits 2 wiretwin measure --set transport=roce --set roce_op=write --set stall_us=1 --set stall_period_us=9
holds err "no receiving thread"
