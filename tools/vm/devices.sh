# shellcheck shell=bash
# Sets up the guest's devices, as run.sh's header describes them.

# soft_roce NUMBER PEER_NUMBER
soft_roce() {
  local address=198.18.0.$(($1 + 1)) peer=198.18.0.$(($2 + 1)) table=$((100 + $1))
  ip -batch - <<END
address add $address/32 dev veth$1
link set veth$1 address 02:00:00:00:00:0$1 mtu 9000 up
route add $peer dev veth$1 table $table
rule add from $address iif lo lookup $table priority $table
END
  rdma link add "rxe$1" type rxe netdev "veth$1"
}

# Soft-RoCE works only in the first namespace, so both ends of a cable are local addresses. Rules
# ahead of the `local` table send their traffic over the cable all the same.
set_up_roce() {
  echo 1 >/proc/sys/net/ipv4/conf/all/accept_local
  ip -batch - <<END
link set lo up
link add veth0 type veth peer name veth1
link add veth2 type veth peer name veth3
rule add lookup local priority 200
rule delete priority 0
END
  soft_roce 0 1
  soft_roce 1 0
  soft_roce 2 3
  soft_roce 3 2
}

set_up_pci_nics() {
  local address
  ip link set lo up
  echo 256 >/proc/sys/vm/nr_hugepages
  mkdir -p /dev/hugepages
  mount -t hugetlbfs hugetlbfs /dev/hugepages
  for address in 0000:00:10.0 0000:00:11.0; do
    echo uio_pci_generic >"/sys/bus/pci/devices/$address/driver_override"
    echo "$address" >/sys/bus/pci/drivers_probe
  done
}
