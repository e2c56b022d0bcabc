#!/usr/bin/env bash
# What goes wrong costs one cell, is named, and leaves nothing behind.
# shellcheck source=tests/hw/socket/checks.sh
source tests/hw/socket/checks.sh

# The first cell would take long; the second shows that the sweep goes on.
two_cells=(--endpoints veth.yaml --set "duration_s=60,0.2" --set target_gbps=0.01 --set batch=1 --format csv)

# Sets `workers` once the cell's traffic flows.
await_traffic() {
  local before
  before=$(counter far IpInReceives)
  has_flowed() { (($(counter far IpInReceives) > before + 50)); }
  eventually has_flowed
  mapfile -t workers < <(pgrep -P "$running")
  ((${#workers[@]} == 2)) || fail "there are not two workers"
}
are_workers_gone() { [[ $(ps -o stat= -p "${workers[0]},${workers[1]}") != *[RSDT]* ]]; }
first_cell_is() {
  column_is out status "$1 measured"
  [[ $(column out gbps) == " "?* ]] || fail "the first cell has a figure"
  holds out "$2"
  are_workers_gone || fail "a worker is left"
}

start wiretwin measure "${two_cells[@]}" --set transport=tcp
await_traffic
kill -KILL "${workers[0]}"
ends_with 1
first_cell_is failed "ended by signal 9"

start wiretwin measure "${two_cells[@]}" --set transport=udp --set duration_s=2,0.2 --timeout 5
await_traffic
kill -STOP "${workers[1]}"
ends_with 124
first_cell_is timeout " after 5 s"

# A run that stood still says so, and no other run may take its file meanwhile.
start wiretwin measure "${two_cells[@]}" --set transport=udp --set duration_s=3 -o frozen.csv
await_traffic
kill -STOP "${workers[@]}"
exits 2 wiretwin predict -o frozen.csv
holds err "another run is writing this file"
sleep 0.6
kill -CONT "${workers[@]}"
ends_with 0
holds frozen.csv "a worker was frozen for"

for transport in tcp udp; do
  start wiretwin measure "${two_cells[@]}" --set transport=$transport
  await_traffic
  ip -n far link set far down
  ends_with 1
  column_is out status "failed failed"
  holds out "is down"
  ip -n far link set far up
  wait_for_carrier
done

# Each end has a loopback of its own, so nobody listens where the other calls.
printf 'near: {namespace: near}\nfar: {namespace: far}\n' >apart.yaml
exits 1 wiretwin measure --endpoints apart.yaml "${brief[@]}" --set transport=tcp,udp
column_is out status "failed failed"
[[ $(grep -c "Connection refused" out) == 2 ]] || fail "the refusal is not named"

# A port in use; then kill -9, which takes the workers along, even a stopped one.
start wiretwin measure "${two_cells[@]}" --set transport=udp
await_traffic
exits 1 wiretwin measure --endpoints veth.yaml "${brief[@]}" --set transport=udp
holds out "198.18.0.2:5000: Address already in use"
kill -STOP "${workers[0]}"
kill -KILL "$running"
ends_with 137
eventually are_workers_gone

# After Ctrl-C or kill -9 the finished cell is in the file, and --resume runs only the rest.
for signal in INT:130 KILL:137; do
  rm -f rows.csv
  sweep=(--endpoints veth.yaml --set transport=udp --set "duration_s=0.2,3" --set target_gbps=0.01 --set batch=1 -o rows.csv)
  start wiretwin measure "${sweep[@]}"
  eventually test -s rows.csv
  await_traffic
  kill "-${signal%:*}" "$running"
  ends_with "${signal#*:}"
  eventually are_workers_gone
  column_is rows.csv status measured
  cp rows.csv before.csv
  exits 0 wiretwin measure "${sweep[@]}" --resume
  lines err 1
  column_is rows.csv duration_s "0.2 3"
  exits 0 cmp before.csv <(head -n 2 rows.csv)
done
exits 0 wiretwin measure "${sweep[@]}" --resume
lines err 0

# Shards that take turns on a file keep all its rows, and a row says which software was asked for.
shards=(--set transport=tcp --set "payload_bytes=100,200" --set duration_s=0.1 --set software=daqiri -o shards.csv)
for part in 1/2 2/2 1/2; do
  exits 0 wiretwin measure "${shards[@]}" --shard $part
done
column_is shards.csv payload_bytes "200 100"
holds shards.csv "asked for but not in effect: software=daqiri"

# A row that was not checked is not done, if checks are asked for.
exits 0 wiretwin measure "${shards[@]}" --resume --check-payload
column_is shards.csv corrupt_packets "0 0"
exits 0 wiretwin measure "${shards[@]}" --resume --check-payload
lines err 0

mkdir forbidden
mount -t tmpfs -o ro none forbidden
exits 3 wiretwin measure "${shards[@]::8}" -o forbidden/rows.csv
holds err "Read-only file system"

# A full disk: two pages hold the file and its next draft only while each fits one.
mkdir small
mount -t tmpfs -o size=$((2 * $(getconf PAGESIZE))) none small
many=(--set transport=udp --set duration_s=0.05 --warm-up 0.05 --set repeats=$(($(getconf PAGESIZE) / 800)) -o small/rows.jsonl)
exits 3 wiretwin measure "${many[@]}" --set target_gbps=0.1
holds err "No space left on device"
[[ $(ls -A small) == rows.jsonl ]] || fail "a draft was left behind"
mount -o remount,size=1m small
exits 0 wiretwin measure "${many[@]}" --set target_gbps=0.1 --resume
lines small/rows.jsonl $(($(getconf PAGESIZE) / 800))
! grep -q '^\[1/' err || fail "a finished cell ran again"

# What this host lacks, and what cannot be honoured, stop the run before it harms the file.
printf 'near: {namespace: absent}\nfar: {namespace: far}\n' >absent.yaml
exits 3 wiretwin measure --endpoints absent.yaml --set transport=tcp -o before.csv
holds err absent
printf 'near: {address: 127.0.0.1}\nfar: {address: 198.18.0.9}\n' >foreign.yaml
exits 3 wiretwin measure --endpoints foreign.yaml --set transport=tcp -o before.csv
holds err "has the address 198.18.0.9"
mkdir alone
cp "$project/cli/wiretwin" alone
exits 3 alone/wiretwin measure -o before.csv
holds err libdpdk-dev
exits 2 wiretwin measure --set transport=tcp --set rails=1,2 -o before.csv
holds err "cell 2: rails"
column_is before.csv status measured
