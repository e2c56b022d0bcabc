#!/usr/bin/env bash
# Collectives over real TCP: on loopback, and between namespaces on a bridge.
# shellcheck source=tests/hw/bridge.sh
source tests/hw/bridge.sh
# shellcheck source=tests/hw/socket/checks.sh
source tests/hw/socket/checks.sh
make_bridge 4

tcp=(wiretwin measure --set transport=tcp --format csv)
quick=("${tcp[@]}" --set duration_s=0.01 --warm-up 0)
fleet=(--hostfile hosts --launcher netns)

# all_right ROWS
all_right() {
  lines out $(($1 + 1))
  [[ $(column out status) =~ ^(measured ?)+$ ]] || fail "a cell failed"
  [[ $(column out wrong_values) =~ ^(0 ?)+$ ]] || fail "a value is wrong"
}

sizes=(--set "payload_bytes=1,3000001")
exits 0 "${quick[@]}" "${sizes[@]}" --set ranks=2,5 --set collective=all_reduce,broadcast \
  --set algorithm=ring,tree,all-pairs,hierarchical
all_right 32
exits 0 "${quick[@]}" "${sizes[@]}" --set ranks=3 --set collective=all_gather,reduce_scatter \
  --set algorithm=ring,all-pairs,hierarchical,pat
all_right 16
exits 0 "${quick[@]}" "${sizes[@]}" --set ranks=3 --set collective=sendrecv,reduce
all_right 4
holds out "the 3 ranks shared one machine"

# Both ends send far more than their sockets hold.
exits 0 "${quick[@]}" --set collective=all_to_all,all_reduce --set payload_bytes=16MiB \
  --set socket_buffer_bytes=64KiB --set channels=3
all_right 2

# The two ends of an endpoints file take the ranks in turn, and share out the far end's ports.
before=$(counter far TcpInSegs)
exits 0 "${quick[@]}" --endpoints veth.yaml --set collective=all_to_all --set ranks=4
all_right 1
is "$(counter far TcpInSegs) > $before"

# One slow link sets the pace of a ring, in which a rank sends 1.5 times the size.
shape_host 3 100
exits 0 "${tcp[@]}" "${fleet[@]}" --set collective=all_reduce --set ranks=4 --set algorithm=ring \
  --set payload_bytes=2MB --set duration_s=1 -o rows.csv
cp rows.csv out
all_right 1
column_is out hosts 4
column_is out link_gbps 0.1
column_is out source hw
is "$(column out time_us) > 0.95 * 1.5 * 2e6 * 8 / 100"
is "($(column out algbw_gbps) * $(column out time_us) / 16e3 - 1) ^ 2 < 1e-6"
is "($(column out busbw_gbps) / $(column out algbw_gbps) - 1.5) ^ 2 < 1e-6"
is "$(column out cpu_tx_pct) > 0 && $(column out cpu_tx_pct) < 50"
exits 0 "${tcp[@]}" "${fleet[@]}" --set collective=all_reduce --set ranks=4 --set algorithm=ring \
  --set payload_bytes=2MB --set duration_s=1 -o rows.csv --resume
lines err 0
# A row's cell can be measured again.
exits 0 "${quick[@]}" "${fleet[@]}" rows.csv
all_right 1

exits 2 "${quick[@]}" "${fleet[@]}" --set collective=broadcast --set ranks=5
holds err "5 need 5 hosts, but the host file has 4"

# disturb SIGNAL CODE STATUS TEXT: sends the signal to rank 2 while the first of two cells runs.
disturb() {
  local before workers
  before=$(counter node3 TcpInSegs)
  start "${tcp[@]}" "${fleet[@]}" --set collective=all_reduce --set ranks=4 --set duration_s=60,0.01 \
    --timeout 8
  has_flowed() { (($(counter node3 TcpInSegs) > before + 200)); }
  eventually has_flowed
  workers=$(pgrep -d, -P "$running")
  kill "-$1" "$(ip netns pids node3)"
  ends_with "$2"
  column_is out status "$3 measured"
  [[ $(column out time_us) == " "?* ]] || fail "the first cell has a figure"
  holds out "$4"
  [[ -z $(ps -o pid= -p "$workers") ]] || fail "a worker is left"
}
disturb KILL 1 failed "rank 2 (node3): the worker was ended by signal 9"
disturb STOP 124 timeout "after 8 s; rank 2 (node3) did not answer"

# A host that is missing costs only the cells that need it.
ip netns delete node4
exits 1 "${quick[@]}" "${fleet[@]}" --set collective=all_gather --set ranks=4,3
column_is out status "failed measured"
holds out "rank 3 (node4)"
