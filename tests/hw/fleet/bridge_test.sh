#!/usr/bin/env bash
# Four namespaces on a bridge. The links are slow and the sender is paced below them, so that a busy
# machine changes no verdict.
# shellcheck source=tests/hw/fleet/checks.sh
source tests/hw/fleet/checks.sh
make_bridge 4
fleet=(wiretwin measure --hostfile hosts --launcher netns --set link_gbps=0.1)
paced=("${slow_tcp[@]}" --set target_gbps=0.03 --set duration_s=1)

# One link is slow, and its interface even says so.
shape_host 3 8
exits 0 "${fleet[@]}" "${paced[@]}" -o rows.csv
holds err "Host node3 is slow: 6 of 6 paths"
lacks err "Host node1" && lacks err "Host node2" && lacks err "Host node4"
column_is rows.csv src_host "node4 node3 node2 node4 node3 node2 node1 node2 node1 node3 node1 node4"
column_is rows.csv dst_host "node1 node2 node1 node3 node1 node4 node4 node3 node2 node4 node3 node2"
column_is rows.csv round "1 1 2 2 3 3 4 4 5 5 6 6"
[[ $(column rows.csv hosts) =~ ^(2 ?)+$ && $(column rows.csv link_gbps) =~ ^(0.1 ?)+$ ]] || fail "settings"
holds rows.csv "the devices report link_gbps=0.008"

# Only what it receives is slow, and the addresses are found without being named.
tc -n node3 qdisc delete dev eth0 root
printf 'node%d slots=8\r\n' 1 2 3 4 >hosts
exits 0 "${fleet[@]}" "${paced[@]}"
holds err "Host node3 is slow at receiving: 3 of 3 paths"

# Senders share the slow link, although one takes longer to start than the others run.
mkdir late
printf '#!/bin/sh\nsleep 3\nexec "%s"\n' "$project/hw/socket/wiretwin-socket" >late/wiretwin-socket
chmod +x late/wiretwin-socket
printf 'node1 workers=late\nnode2\nnode3\nnode4\n' >hosts
printf '2,0;2,1;2,3\n' >plan
exits 0 "${fleet[@]}" "${slow_tcp[@]}" --set target_gbps=0.01 --set duration_s=2 --plan plan
column_is out hosts "4 4 4"
column_is out pattern "incast incast incast"
column_is out flow "1 2 3"
column_is out target_gbps "0.03 0.03 0.03"
total=$(column out gbps | tr ' ' +)
awk "BEGIN { exit !($total > 0.004 && $total < 0.011) }" || fail "the flows add up to $total"
tc qdisc delete dev port3 root

# A host that is missing fails only its own pairs, and those alone run again.
printf 'node1\nnode2\nnode5\n' >hosts
exits 1 "${fleet[@]}" "${brief[@]}" -o rows.csv
holds err "Host node5 is unreachable: 4 of 4 paths failed (cannot reach node5:"
column_is rows.csv status "failed measured failed failed measured failed"
printf 'node1\nnode2\nnode5 namespace=node4\n' >hosts
exits 0 "${fleet[@]}" "${brief[@]}" -o rows.csv --resume
lacks err "B, node2 to node1"
column_is rows.csv status "measured measured measured measured measured measured"

# Interrupted, it keeps the rounds that ended.
printf '0,1\n0,2;1,2\n' >plan
"${fleet[@]}" "${slow_tcp[@]}" --set target_gbps=0.01 --set duration_s=0.3,100 --plan plan -o kept.csv 2>progress &
for _ in {1..600}; do
  if grep -qsF "[3/6]" progress; then break; fi
  sleep 0.05
done
kill -TERM $!
code=0
wait $! || code=$?
[[ $code == 143 ]] || fail "exit $code"
column_is kept.csv round "1 2 2"

# One host is a loop.
echo localhost >hosts
exits 0 wiretwin measure --hostfile hosts "${brief[@]}"
column_is out hosts 1
column_is out src_host localhost

# Two named ends make a plain cell of two hosts.
printf 'near: {host: node1, launcher: netns}\nfar: {host: node2, launcher: netns}\n' >two.yaml
exits 0 wiretwin measure --endpoints two.yaml --set hosts=2 "${brief[@]}"
column_is out dst_host node2
holds out "on eth0"

printf 'a\nb\nc\nd\n' >hosts
exits 0 wiretwin measure --hostfile hosts --pattern one-to-one --print-plan
[[ $(<out) == $'0,3;1,2\n0,1;2,3\n0,2;3,1' ]] || fail "the plan"
refuses() {
  exits 2 wiretwin measure "${@:2}"
  holds err "$1"
}
refuses "there are no hosts" --launcher srun
refuses "would be lost" --hostfile hosts -o hosts
refuses "needs --ibnetdiscover" --hostfile hosts --pattern topo-aware
refuses "take one pair of ends" --hostfile hosts --loss-free
refuses "run unpinned" --hostfile hosts --launcher local --set placement=split
refuses "only one pair of a round" --hostfile hosts --launcher local --pattern many-to-one --set transport=dpdk
refuses "already a fleet's pairs" rows.csv --hostfile hosts
