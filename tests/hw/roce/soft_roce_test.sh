#!/usr/bin/env bash
# `wiretwin measure` on Soft-RoCE, in one boot of the VM. The VM is slow and its speed varies, so
# this checks counts and behaviour. Arguments name the cases to run; none means all.
[[ -e /run/vm/command ]] || exec tools/vm/run.sh "$0" "$@"
# shellcheck source=tests/e2e/checks.sh
source tests/e2e/checks.sh

echo '{near: {rdma_device: rxe0}, far: {rdma_device: rxe1}}' >cable.yaml
endpoints=cable.yaml
wrapper=()

# roce CODE [SETTING=VALUE | --OPTION]...: one small cell, between `endpoints`, through `wrapper`.
roce() {
  local -A settings=([transport]=roce [payload_bytes]=4096 [duration_s]=1 [tx_depth]=16
    [rx_depth]=64 [placement]=unpinned)
  local word arguments=(--format csv --warm-up 0.1 --timeout 60 ${endpoints:+--endpoints "$endpoints"})
  for word in "${@:2}"; do
    if [[ $word == --* ]]; then arguments+=("$word"); else settings[${word%%=*}]=${word#*=}; fi
  done
  for word in "${!settings[@]}"; do
    arguments+=(--set "$word=${settings[$word]}")
  done
  exits "$1" "${wrapper[@]}" wiretwin measure "${arguments[@]}"
}

# expect ARITHMETIC
expect() { (($1)) || fail "not true: $1"; }

# intact [SETTING=VALUE]...: all that is sent arrives unchanged. Leaves how many in `sent`.
intact() {
  roce 0 --check-payload "$@"
  sent=$(column out total_sent)
  expect "$sent > 0"
  column_is out status measured
  column_is out total_received "$sent"
  column_is out corrupt_packets 0
}

# counter DEVICE NAME
counter() { echo "$(<"/sys/class/infiniband/$1/ports/1/hw_counters/$2")"; }
frames_sent() { echo "$(<"/sys/class/net/$1/statistics/tx_packets")"; }
bytes_sent() { echo "$(<"/sys/class/net/$1/statistics/tx_bytes")"; }

# Returns once rxe0 has sent a few packets more than FROM.
await_traffic() {
  local deadline=$((SECONDS + 60))
  until (($(counter rxe0 sent_pkts) > $1 + 4)); do
    expect "$SECONDS < $deadline"
    sleep 0.05
  done
}

# during ACTION ROCE_ARGUMENT...: runs ACTION while the cell's traffic flows.
during() {
  local before cell
  before=$(counter rxe0 sent_pkts)
  roce "${@:2}" &
  cell=$!
  await_traffic "$before"
  "$1"
  wait "$cell"
}

test_sends_agree_with_the_devices() {
  local sends receives
  sends=$(counter rxe0 rdma_sends) receives=$(counter rxe1 rdma_recvs)
  intact payload_bytes=65536 placement=split
  expect "$(counter rxe0 rdma_sends) - $sends >= $sent"
  expect "$(counter rxe1 rdma_recvs) - $receives == $sent"
  column_is out mtu 9000
  column_is out tx_depth 16
  column_is out rx_depth 64
  holds out libibverbs
}

test_writes_and_reads_flow_from_near_to_far() {
  local op forth back
  for op in write read; do
    forth=$(bytes_sent veth0) back=$(bytes_sent veth1)
    intact roce_op=$op payload_bytes=20001 tx_depth=4
    expect "$(bytes_sent veth0) - $forth > $sent * 20001"
    expect "$(bytes_sent veth1) - $back < $sent * 20001 / 2"
  done
}

test_both_directions_and_several_pairs() {
  local op
  for op in send write read; do
    intact roce_op=$op direction=both pairs=2 duration_s=2
  done
}

test_batches_and_unsignalled_tails() {
  intact payload_bytes=64 batch=7 tx_depth=128 rx_depth=512
  expect "$sent % 7 == 0"
  intact roce_op=write payload_bytes=1 tx_depth=128
  intact roce_op=read payload_bytes=22 batch=3 tx_depth=64
  intact batch=16
  intact tx_depth=1
}

test_two_rails() {
  local first second
  cat >rails.yaml <<END
near: {rails: [{rdma_device: rxe0}, {interface: veth2}]}
far: {rails: [{rdma_device: rxe1}, {address: 198.18.0.4}]}
END
  first=$(counter rxe1 rdma_recvs) second=$(counter rxe3 rdma_recvs)
  endpoints=rails.yaml intact rails=2 pairs=2
  first=$(($(counter rxe1 rdma_recvs) - first)) second=$(($(counter rxe3 rdma_recvs) - second))
  expect "$first > 0 && $second > 0 && $first + $second == $sent"
}

test_pacing() {
  # 50 messages a second, for the duration and the warm-up: 105.
  intact payload_bytes=2500 target_gbps=0.001 duration_s=2
  expect "$sent >= 85 && $sent <= 106"
}

test_bursts_stalls_and_time_outs() {
  # Five messages in each of two bursts, and in that of the warm-up.
  intact payload_bytes=2500 target_gbps=0.001 burst_us=100000 burst_period_us=1000000 duration_s=2 batch=2
  expect "$sent <= 15"
  intact rx_depth=4 stall_us=300000 stall_period_us=1000000 rnr_timer_ms=10.24
  expect "$(column out rnr_retries) > 0"
  intact target_gbps=0.0001 duration_s=2 workload=fft fft_length=16 workload_device=cpu \
    workload_batch=16 workload_timeout_us=50000
  expect "$(column out result_latency_p50_us | cut -d. -f1) >= 50000"
}

test_ping_pong() {
  local op
  for op in send write read; do
    intact direction=ping-pong roce_op=$op payload_bytes=100
    expect "$(column out latency_p50_us | cut -d. -f1) > 0"
  done
}

test_receiver_not_ready() {
  local before stalls
  before=$(counter rxe0 rcvd_rnr_err)
  # With no endpoints both ends use rxe0, whose counters must not be added twice.
  endpoints='' intact rx_depth=1 batch=8 rnr_timer_ms=0.64
  stalls=$(column out rnr_retries)
  expect "$stalls > 0 && $stalls == $(counter rxe0 rcvd_rnr_err) - $before"

  # Each stall lasts at least as long as the timer, so few fit in the time taken.
  before=$SECONDS
  intact rx_depth=1 tx_depth=4 batch=4 rnr_timer_ms=655.36 duration_s=3
  stalls=$(column out rnr_retries)
  expect "$stalls > 0 && $stalls <= 2 * ($SECONDS - $before + 1)"
}

test_counters_need_no_sysfs() {
  # Another namespace's sysfs has none, but Soft-RoCE sends only from the first. So `measure` runs
  # there with them hidden, and `doctor` in a real namespace.
  # shellcheck disable=SC2016  # The inner shell expands it.
  local wrapper=(unshare --mount sh -c
    'for port in /sys/class/infiniband/*/ports/1; do mount -t tmpfs none "$port/hw_counters"; done; exec "$@"' sh)
  intact rx_depth=1 batch=8 rnr_timer_ms=0.64
  expect "$(column out rnr_retries) > 0"
  ip netns add apart
  exits 2 ip netns exec apart ls /sys/class/infiniband/rxe0/ports/1/hw_counters
  exits 0 ip netns exec apart wiretwin doctor --format csv
  holds out "rcvd_rnr_err is $(counter rxe0 rcvd_rnr_err)"
  ip netns delete apart
}

test_a_traffic_class() {
  echo '{near: {rdma_device: rxe0, traffic_class: 16}, far: {rdma_device: rxe1, traffic_class: 16}}' >class.yaml
  endpoints=class.yaml intact payload_bytes=64
  # Now only packets of that class are lost, and Soft-RoCE sends them again for ever.
  ip rule add priority 1 tos 0x10 iif veth1 blackhole
  intact payload_bytes=64
  endpoints=class.yaml roce 124 --timeout=5
  ip rule delete priority 1
}

# shellcheck disable=SC2317  # `during` calls it.
remove_address() { ip address delete 198.18.0.1/32 dev veth0; }

test_a_failed_completion() {
  # Soft-RoCE would not report a failed request that waits behind an unanswered one.
  during remove_address 1 duration_s=20 tx_depth=1
  ip address add 198.18.0.1/32 dev veth0
  ip route replace 198.18.0.2 dev veth0 table 100
  column_is out status failed
  column_is out gbps ''
  holds out 'operation error'
}

test_the_first_run() {
  # These endpoints name no address, so the sockets fail.
  exits 1 wiretwin doctor --try --endpoints cable.yaml -o report.txt
  grep -qE '^Works: .*roce' report.txt || fail "RoCE does not work: $(tail report.txt)"
}

test_workloads() {
  local small=(workload_device=cpu gemm_n=32 fft_length=16 rnr_timer_ms=0.64 duration_s=2)
  # One message to a call is computed on where it lies; several are reordered.
  intact "${small[@]}" workload=gemm workload_batch=1
  column_is out compute_path cpu
  intact "${small[@]}" workload=fft workload_batch=3 payload_bytes=1001
  # Without overlap only one receive is posted, so the rest of a batch is refused.
  intact "${small[@]}" workload=gemm_fp16 workload_batch=1 overlap=false batch=4
  expect "$(column out rnr_retries) > 0"
}

test_the_smaller_mtu_holds() {
  local before
  ip link set veth1 mtu 1500
  before=$(frames_sent veth0)
  intact
  ip link set veth1 mtu 9000
  expect "$(frames_sent veth0) - $before >= 4 * $sent"
  column_is out mtu 1500
}

# collective ROWS SETTING=VALUE...: a sweep that has the right values and finds no receiver unready.
collective() {
  local word arguments=(--format csv --warm-up 0 --timeout 120 ${endpoints:+--endpoints "$endpoints"})
  for word in transport=roce duration_s=0.2 "${@:2}"; do
    arguments+=(--set "$word")
  done
  exits 0 wiretwin measure "${arguments[@]}"
  lines out $(($1 + 1))
  [[ $(column out wrong_values) =~ ^(0 ?)+$ ]] || fail 'a value is wrong'
  [[ $(column out rnr_retries) =~ ^(0 ?)+$ ]] || fail 'a receiver was not ready'
}

test_collectives() {
  local before
  endpoints='' collective 3 collective=all_reduce ranks=3 algorithm=ring,tree,all-pairs payload_bytes=100001
  endpoints='' collective 6 ranks=3 payload_bytes=1 \
    collective=all_gather,reduce_scatter,broadcast,all_to_all,sendrecv,reduce
  # More than a message may hold, both ways at once, with a channel on each rail.
  echo '{near: {rails: [{rdma_device: rxe0}, {rdma_device: rxe2}]},
    far: {rails: [{rdma_device: rxe1}, {rdma_device: rxe3}]}}' >rails.yaml
  before=$(bytes_sent veth2)
  endpoints=rails.yaml collective 1 collective=all_reduce algorithm=hierarchical rails=2 payload_bytes=18MB
  expect "$(bytes_sent veth2) - $before > 18000000"
}

# Overwrites the workers' message buffers, which are the mappings that ask for huge pages.
scribble() {
  local process start
  for process in /proc/[0-9]*; do
    [[ $process/exe -ef $project/hw/roce/wiretwin-roce ]] || continue
    while read -r start; do
      dd if=/dev/urandom of="$process/mem" bs=64K count=1 iflag=fullblock oflag=seek_bytes \
        seek=$((0x$start)) conv=notrunc status=none
    done < <(awk -F- '/^[0-9a-f]+-/ { start = $1 } /^VmFlags:.* hg/ { print start }' "$process/smaps")
  done
}

test_corruption_is_found() {
  # Too few writes to come round to the damaged slots again.
  during scribble 1 --check-payload roce_op=write tx_depth=128 target_gbps=0.0004 duration_s=6
  expect "$(column out corrupt_packets) > 0"
  during scribble 1 --check-payload roce_op=read target_gbps=0.001 duration_s=6
  expect "$(column out corrupt_packets) > 0"
}

test_what_the_device_cannot_do() {
  roce 1 payload_bytes=16777216 tx_depth=1 rx_depth=1
  holds out 'allows at most 8388608'
  roce 1 payload_bytes=64 rx_depth=32768
  holds out 'rx_depth is 32768'
  echo '{near: {rdma_device: rxe0}, far: {rdma_device: mlx5_9}}' >wrong.yaml
  endpoints=wrong.yaml roce 3
  holds err 'there is no RDMA device mlx5_9; this host has rxe0, rxe1, rxe2, rxe3'
  echo '{near: {rdma_device: rxe0}, far: {rdma_device: rxe1, address: 198.18.0.4}}' >wrong.yaml
  endpoints=wrong.yaml roce 3
  holds err 'no active port of rxe1 has a RoCE v2 GID for 198.18.0.4'
}

test_missing_rights() {
  local wrapper=(prlimit --memlock=65536 setpriv --bounding-set -ipc_lock)
  roce 3
  holds err 'limit of 64 KiB'
  wrapper=(setpriv --bounding-set -dac_override)
  chmod 000 /dev/infiniband/uverbs*
  roce 3
  chmod 666 /dev/infiniband/uverbs*
  holds err 'no permission to open RDMA device rxe1'
}

pull_cable() { ip link set veth1 down; }

# The last two cases take the devices away.
test_a_link_that_goes_down() {
  during pull_cable 1 duration_s=20
  column_is out status failed
  column_is out gbps ''
  grep -qE 'is down|no carrier' out || fail 'the row does not say that the link is down'
  roce 1
  holds out 'the link of rxe1 is down'
}

test_no_device() {
  local device
  for device in rxe{0..3}; do
    rdma link delete "$device"
  done
  endpoints='' roce 3
  holds err 'this host has no RDMA device'
}

cases=("$@")
((${#cases[@]})) || mapfile -t cases < <(grep -oE '^test_\w+' "$project/tests/hw/roce/soft_roce_test.sh")
for name in "${cases[@]}"; do
  echo "$SECONDS s: $name"
  "$name"
done
