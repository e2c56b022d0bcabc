#!/usr/bin/env bash
# The ssh launcher, against a real sshd in each of three namespaces.
needs_root=1
# shellcheck source=tests/hw/fleet/checks.sh
source tests/hw/fleet/checks.sh
make_bridge 3
ip address add 198.18.0.254/24 dev bridge0
keys=/run/keys
trap '"$project/tools/sshd.sh" stop $keys' EXIT
serve() { ip netns exec "node$1" "$project/tools/sshd.sh" start $keys "node$1" "198.18.0.$1" 22 "${@:2}"; }
serve 1
# This one greets, and its shell prints a line and a half.
echo "Authorised users only" >/run/banner
# shellcheck disable=SC2016  # For the remote shell.
serve 2 -o Banner=/run/banner -o 'ForceCommand=printf "{Welcome}\nloading"; eval "$SSH_ORIGINAL_COMMAND"'
serve 3
# Its first address is not the one that ssh reaches.
ip -n node3 address add 198.19.0.3/24 dev lo scope global
printf 'Host gone\n  HostName 198.18.0.9\n' >>$keys/config
fleet=(wiretwin measure --hostfile hosts --ssh-config "$keys/config")

# shellcheck disable=SC2016  # It must stay text.
awkward='/run/-a b;touch hacked $(touch hacked) `touch hacked` '\''c" d'
mkdir "$awkward"
cp "$project/hw/socket/wiretwin-socket" "$awkward"
printf 'node1 slots=8\nnode2 workers=%s\nnode3\n' "$awkward" >hosts
exits 0 "${fleet[@]}" "${brief[@]}"
column_is out status "measured measured measured measured measured measured"
[[ $(column out latency_p50_us) =~ ^\ *$ && $(column out placement) =~ ^(unpinned ?)+$ ]] || fail "remote"
[[ $(grep -c "on eth0" out) == 6 ]] || fail "the traffic did not cross the bridge"

exits 0 "${fleet[@]}" "${brief[@]}" --pattern one-to-many
column_is out src_host "node1 node1 node2 node2 node3 node3"
column_is out flow "1 2 1 2 1 2"

# Nothing answers at one address.
printf 'node1\nnode2\ngone\n' >hosts
exits 1 "${fleet[@]}" "${brief[@]}"
column_is out status "failed measured failed failed measured failed"
holds err "Host gone is unreachable"

# A host without the workers.
printf 'node1\nnode2\nnode3 workers=/run/nowhere\n' >hosts
exits 1 "${fleet[@]}" "${brief[@]}"
column_is out status "failed measured failed failed measured failed"
holds err "/run/nowhere/wiretwin-socket"

# Names are neither options nor commands.
for name in '-oProxyCommand=touch hacked' 'a;touch hacked'; do
  printf 'node1\n%s\n' "\"$name\"" >hosts
  exits 1 "${fleet[@]}" "${brief[@]}"
  holds err "cannot reach $name"
done
[[ ! -e hacked ]] || fail "a name was run"

# One host is a loop, with one clock.
echo node2 >hosts
exits 0 "${fleet[@]}" "${brief[@]}" --set platform=dgx-spark
column_is out hosts 1
column_is out platform dgx-spark
[[ -n $(column out latency_p50_us) ]] || fail "no latency"

# From this machine to another, as a plain cell.
echo 'far: {host: node1}' >two.yaml
exits 0 wiretwin measure --endpoints two.yaml --ssh-config $keys/config --set hosts=2 "${brief[@]}"
column_is out dst_host node1

printf 'node1\nnode2\n' >hosts
no_worker_outlives "${fleet[@]}"

# An unknown key is refused, and is not learnt.
sed -i /^node2/d $keys/known_hosts
exits 1 "${fleet[@]}" "${brief[@]}"
holds err "Host key verification failed"
lacks $keys/known_hosts node2
