#!/usr/bin/env bash
# TCP and UDP beside iperf3 and sockperf; pacing; the model against shaped links and a stall; memory. Exits 1 on a miss.
#
#   ./bazelw run //tests/benchmarks:sockets [-- peers|ping-pong|pacing|twin|bursts|stall|memory ...]
set -euo pipefail
# shellcheck source=tests/hw/veth.sh
source tests/hw/veth.sh
# shellcheck source=tests/hw/bridge.sh
source tests/hw/bridge.sh
# shellcheck source=tests/benchmarks/pairs.sh
source tests/benchmarks/pairs.sh
enter_own_namespaces "$@"
unset BUILD_WORKING_DIRECTORY
PATH=$PWD/cli:$PATH
cd /run
make_veth

missed=0
# report WHAT FIGURE CONDITION: the condition is awk's, on `x`.
report() {
  local verdict=met
  awk -v x="$2" "BEGIN { exit !($3) }" || verdict=MISSED missed=1
  printf '%-58s %8.3f   %-22s %s\n' "$1" "$2" "$3" "$verdict"
}
ratio() { awk "BEGIN { print $1 / $2 }"; }
measure() { wiretwin measure --format jsonl "$@" 2>/dev/null; }

read -r sender receiver < <(awk '/^Cpus_allowed_list/ { split($2, core, /[-,]/); print core[2], core[1] }' /proc/self/status)
printf 'near: {cores: %s}\nfar: {cores: %s}\n' "$sender" "$receiver" >cores.yaml

# Each of these four takes a transport and a size, and prints Gb/s or microseconds.
# shellcheck disable=SC2317  # in_pairs calls them.
{
  our_rate() { measure --endpoints cores.yaml --set duration_s=1 --set "transport=$1" --set "payload_bytes=$2" | jq .gbps; }
  iperf3_rate() {
    local flags=(-l "$2")
    [[ $1 == tcp ]] || flags+=(-u -b 0 -w 2M)
    timeout 20 iperf3 -s -1 -B 127.0.0.1 -A "$receiver" >/dev/null &
    sleep 0.3
    iperf3 -c 127.0.0.1 -t 1 -A "$sender" -J "${flags[@]}" | jq '.end.sum_received.bits_per_second / 1e9'
    wait
  }
  our_latency() {
    measure --endpoints cores.yaml --set duration_s=1 --set "transport=$1" --set "payload_bytes=$2" \
      --set direction=ping-pong | jq .latency_p50_us
  }
  sockperf_latency() {
    local flags=(--ip 127.0.0.1)
    [[ $1 == udp ]] || flags+=(--tcp)
    # A TCP port is not free again at once.
    flags+=(--port $((20000 + RANDOM % 10000)))
    timeout 20 taskset -c "$receiver" sockperf server "${flags[@]}" >/dev/null &
    sleep 0.3
    taskset -c "$sender" sockperf ping-pong "${flags[@]}" --time 1 --msg-size "$2" | awk '/percentile 50.000/ { print $NF }'
    kill $!
    wait
  }
}

peers() {
  in_pairs "TCP, 128 KiB, beside iperf3" "x >= 1.15" our_rate iperf3_rate tcp 131072 || missed=1
  in_pairs "UDP, 1200 B, delivered, beside iperf3" "x >= 2" our_rate iperf3_rate udp 1200 || missed=1
}

ping_pong() {
  for transport in tcp udp; do
    in_pairs "Ping-pong, $transport, 64 B, beside sockperf" "x <= 1.1" our_latency sockperf_latency $transport 64 || missed=1
  done
}

pacing() {
  for transport in tcp udp dpdk; do
    report "Pacing at 0.3 Gb/s, $transport: delivered" \
      "$(measure --set transport=$transport --set target_gbps=0.3 --set duration_s=2 | jq .gbps)" "x >= .291 && x <= .309"
    report "Bursts at 1.2 Gb/s for a quarter of the time, $transport" \
      "$(measure --set transport=$transport --set target_gbps=1.2 --set burst_us=2500 --set burst_period_us=10000 \
        --set payload_bytes=8000 --set batch=4 --set duration_s=2 | jq .gbps)" "x >= .291 && x <= .309"
  done
}

twin() {
  for megabits in 100 500 1000; do
    shape $megabits
    for transport in tcp udp; do
      measure --endpoints veth.yaml --set transport=$transport --set payload_bytes=8000 --set duration_s=1 \
        --warm-up 0.3 --set repeats=5 | jq -sc 'max_by(.gbps)' >best.jsonl
      report "Shaped to $megabits Mb/s, $transport: the model's error in %" \
        "$(wiretwin compare best.jsonl --exit-zero --format jsonl 2>/dev/null | jq .error_pct)" "x >= -2 && x <= 2"
    done
  done
}

# report_loss WHAT MEASURED PREDICTED
report_loss() {
  report "$(printf '%s: %.1f%% lost, %.1f%% predicted' "$@")" "$(awk "BEGIN { print $3 - $2 }")" "x >= -3 && x <= 3"
}

# Three senders at 100 Mb/s each, into 50 Mb/s with a queue of 100 kB. The shaper is told of
# Ethernet's preamble, checksum and gap, and its bucket holds one frame.
bursts() {
  local cell=(--set transport=udp --set payload_bytes=1400 --set batch=1 --set burst_period_us=100000 --set duration_s=3)
  make_bridge 4
  tc qdisc replace dev port1 root tbf rate 50mbit burst 1600 limit 100000 overhead 24
  for burst in 5000 10000 30000; do
    report_loss "Bursts of $burst us" \
      "$(measure --hostfile hosts --launcher netns --pattern many-to-one "${cell[@]}" --set target_gbps=0.1 --set burst_us=$burst |
        jq -s 'map(select(.dst_host == "node1")) | 100 * (1 - (map(.total_received) | add) / (map(.total_sent) | add))')" \
      "$(wiretwin predict --format jsonl "${cell[@]}" --set target_gbps=0.3 --set burst_us=$burst --set hosts=4 --set pattern=incast \
        --set pfc=false --set sender_link_gbps=10 --set link_gbps=0.05 --set switch.buffer=100000 --set switch.queue_share=64 | jq .loss_pct)"
  done
}

stall() {
  for payload in 500 1400 2000 8000 20000; do
    for batch in 1 16; do
      measure --set transport=udp --set payload_bytes=$payload --set batch=$batch --set target_gbps=0.2 --set socket_buffer_bytes=256KiB \
        --set stall_us=30000 --set stall_period_us=100000 --set duration_s=2 >stalled.jsonl
      report_loss "Stalls, $payload B, batch $batch" "$(jq .loss_pct stalled.jsonl)" \
        "$(wiretwin predict stalled.jsonl --format jsonl 2>/dev/null | jq .loss_pct)"
    done
  done
}

memory() {
  for transport in tcp udp dpdk; do
    for seconds in 0.5 5; do
      command time -f %M -o "peak-$seconds" wiretwin measure --set transport=$transport --set duration_s=$seconds &>/dev/null
    done
    report "Peak memory, $transport: 5 s to 0.5 s ($(($(<peak-5) / 1024)) MiB)" "$(ratio "$(<peak-5)" "$(<peak-0.5)")" "x <= 1.1"
  done
}

(($#)) || set -- peers ping-pong pacing twin bursts stall memory
for part in "$@"; do
  case $part in
    peers) peers ;;
    ping-pong) ping_pong ;;
    pacing) pacing ;;
    twin) twin ;;
    bursts) bursts ;;
    stall) stall ;;
    memory) memory ;;
    *) exit 2 ;;
  esac
done
exit $missed
