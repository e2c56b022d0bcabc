#!/usr/bin/env bash
# `doctor` as a user runs it, on a made-up machine and inside namespaces of its own.
# shellcheck source=tests/hw/veth.sh
source tests/hw/veth.sh
enter_own_namespaces "$@"
# shellcheck source=tests/e2e/checks.sh
source tests/e2e/checks.sh

# put FOLDER NAME=TEXT...
put() {
  local file
  mkdir -p "$1"
  for file in "${@:2}"; do echo "${file#*=}" >"$1/${file%%=*}"; done
}

# Four cores, and a 100G NIC that has trained at a quarter of its lanes.
put copy/sys/devices/system/cpu online=0-3
for core in 0 1 2 3; do
  put copy/sys/devices/system/cpu/cpu$core/topology core_id=$core core_cpus=$((1 << core)) \
    physical_package_id=0 package_cpus=f
done
nic=copy/sys/bus/pci/devices/0000:41:00.0
put $nic class=0x020000 vendor=0x15b3 {current,max}_link_speed="16.0 GT/s PCIe" \
  current_link_width=4 max_link_width=16
put $nic/net/ens1 flags=0x1003 carrier=1 speed=100000 mtu=9000
mkdir -p copy/sys/class/net
ln -s "$PWD/$nic/net/ens1" copy/sys/class/net/
listing() { find copy -printf '%p %s %T@\n' | sort; }
listing >before

exits 0 wiretwin doctor --root copy
holds out "The link is Gen4 x4, not Gen4 x16"
holds out "Alike, and in one cluster"
holds out "Cost: "
holds out "Fix: Reseat the card"
exits 0 wiretwin doctor --root copy -o findings.csv
holds findings.csv "ok,backend,tcp,,"
holds findings.csv "missing,backend,roce,,"
grep -Eq '^warning,pcie,0000:41:00.0,[34][0-9]\.[0-9],' findings.csv || fail "no cost near 40 Gb/s"
exits 0 wiretwin doctor --root copy --format jsonl
holds out '{"level":"ok","check":"mtu","subject":"ens1","cost_gbps":null,'

# The description serves as a platform.
exits 0 wiretwin doctor --root copy --describe -o mine.yaml
exits 0 wiretwin predict --set platform=mine.yaml --set transport=roce --format csv
column_is out pcie_lanes 4
column_is out link_gbps 100
listing | cmp before - || fail "doctor changed what it examined"

exits 2 wiretwin doctor --root nowhere
holds err "nowhere: expected a copy"
exits 2 wiretwin doctor --root copy --describe --format csv

# An RDMA port that loses packets while it is watched.
exits 0 wiretwin doctor --root copy --watch 60
holds err "no RDMA port to watch"
port=copy/sys/class/infiniband/mlx5_0/ports/1
put $port state="4: ACTIVE" link_layer=Ethernet
put $port/gid_attrs/ndevs 0=ens1
put $port/hw_counters packet_seq_err=0 out_of_sequence=12
(for ((lost = 1; lost < 6000; lost++)); do
  echo $lost >next && mv next $port/hw_counters/packet_seq_err && sleep 0.02
done) &
loser=$!
exits 0 wiretwin doctor --root copy --watch 2 --format csv
kill $loser
holds out "packet_seq_err rose by"
holds out "out_of_sequence is 12 since the boot, and did not move in 2 s"
holds out "On ens1, the MTU is 9000, so RoCE's is 4096 B"
holds out "PFC could not be read"
exits 2 wiretwin doctor --root copy --watch soon

# Without the workers beside it, no backend can run.
mkdir alone
put copy/sys/module/nvidia version=580.95.05
cp "$project/cli/wiretwin" alone/
exits 0 alone/wiretwin doctor --root copy --format csv
holds out "missing,backend,tcp,,Its worker cannot start."
holds out "missing,backend,gpu,,Its plugin is not built."
touch alone/libwiretwin-gpu.so
exits 0 alone/wiretwin doctor --root copy --format csv
holds out "ok,backend,gpu,,"

# With no root it examines this machine, as this namespace shows it.
echo "4096 4096 65536" >/proc/sys/net/ipv4/tcp_wmem
exits 0 wiretwin doctor
holds out "net.ipv4.tcp_wmem grants a tcp socket at most 65536 B"
exits 0 wiretwin doctor --describe
holds out "version: 1"

# A first run: what works, and why the rest does not, with no address or host's name.
exits 0 wiretwin doctor --try -o report.txt
grep -Eq '^Works: tcp.*, udp' report.txt || fail "the sockets do not work: $(tail report.txt)"
grep -Eq ' try +tcp +Measured [0-9.]+ Gb/s.*predicted [0-9]' report.txt || fail "there is no prediction"
holds err "Works: "
printf '{near: {address: 127.0.0.1}, far: {address: 198.18.0.9}}\n' >foreign.yaml
exits 1 wiretwin doctor --try --endpoints foreign.yaml
holds out "Failed: tcp. "
holds out "has the address ADDRESS"
! grep -qF 198.18 out || fail "an address is in the report"
exits 2 wiretwin doctor --try --root copy
