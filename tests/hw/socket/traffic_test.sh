#!/usr/bin/env bash
# TCP and UDP carry real data, and their counts are the kernel's.
# shellcheck disable=SC2016  # An inner shell expands its own variables.
# shellcheck source=tests/hw/socket/checks.sh
source tests/hw/socket/checks.sh

# With no endpoints, on loopback. The row says what ran, not what the scenario was written for.
printf 'platform: dgx-spark\nsoftware: daqiri\nlink_gbps: 100\ntransport: [tcp, udp]\n' >scenario.yaml
exits 0 wiretwin measure scenario.yaml "${brief[@]}" --set payload_bytes=1001 --check-payload
column_is out status "measured measured"
column_is out source "hw hw"
column_is out software "wiretwin wiretwin"
column_is out mtu "65536 65536"
column_is out link_gbps " "
holds out "asked for but not in effect: link_gbps=100"
column_is out corrupt_packets "0 0"
column_is out host "$(uname -n) $(uname -n)"
holds out "Linux $(uname -r)"
cp out loopback.csv
exits 0 wiretwin predict loopback.csv --format csv
[[ $(head -n 1 out) == "$(head -n 1 loopback.csv)" ]] || fail "predict and measure differ in their columns"

# Batches, several pairs, both directions, odd sizes, fragments.
for settings in "tcp 7 64" "tcp 300001 3" "udp 22 100" "udp 8972 20" "udp 30000 4"; do
  read -r transport size batch <<<"$settings"
  exits 0 wiretwin measure --endpoints veth.yaml "${brief[@]}" --check-payload --set pairs=2 --set direction=both \
    --set "transport=$transport" --set "payload_bytes=$size" --set "batch=$batch"
  column_is out corrupt_packets 0
  column_is out mtu 9000
  is "$(column out packets) > 0"
done

# A small buffer overflows. Sent, received and dropped are each the kernel's figure.
sent=$(counter near UdpOutDatagrams)
received=$(counter far UdpInDatagrams)
dropped=$(counter far UdpRcvbufErrors)
exits 0 wiretwin measure --endpoints veth.yaml "${brief[@]}" --set transport=udp --set batch=1 \
  --set socket_buffer_bytes=4096 --set placement=shared
column_is out socket_buffer_bytes 4096
column_is out total_sent $(($(counter near UdpOutDatagrams) - sent))
column_is out total_received $(($(counter far UdpInDatagrams) - received))
column_is out drops_socket $(($(counter far UdpRcvbufErrors) - dropped))
column_is out drops_elsewhere 0
is "$(column out drops_socket) > 0 && $(column out loss_pct) > 0"

# The same with offloads, where the kernel counts whole groups: here of 8.
dropped=$(counter far UdpRcvbufErrors)
exits 0 wiretwin measure --endpoints veth.yaml "${brief[@]}" --set transport=udp --set batch=8 \
  --set socket_buffer_bytes=4096 --set placement=shared
is "$(column out drops_socket) > 0 && $(column out total_sent) == $(column out total_received) + $(column out drops_socket)"

# The pacer never lets more go than is due: 0.01 Gb/s for 0.4 s is 500 messages of 1000 B.
exits 0 wiretwin measure --endpoints veth.yaml "${brief[@]}" --set transport=tcp,udp --set batch=1 \
  --set payload_bytes=1000 --set target_gbps=0.01
for total in $(column out total_sent); do is "$total > 0 && $total <= 501"; done

# A shaper's rate is the link's, and a short queue before it drops at the sender.
tc -n near qdisc replace dev near root tbf rate 50mbit burst 20kb limit 20kb
exits 0 wiretwin measure --endpoints veth.yaml "${brief[@]}" --set transport=udp --set batch=1
column_is out link_gbps 0.05
column_is out drops_sender "$(tc -n near -s qdisc show dev near | sed -n 's/.*dropped \([0-9]*\).*/\1/p')"
is "$(column out drops_sender) > 0"

# The search comes down to a rate that loses little.
exits 0 wiretwin measure --endpoints veth.yaml --set duration_s=0.1 --warm-up 0 --format csv --set transport=udp \
  --set batch=1 --set target_gbps=1 --max-loss 20
is "$(column out target_gbps) < 0.1 && $(column out loss_pct) <= 20"
holds out "the highest rate with at most 20% loss"

# Another sender's packets are counted apart.
tc -n near qdisc delete dev near root
start wiretwin measure --endpoints veth.yaml --set duration_s=2 --format csv --set transport=udp --set target_gbps=0.01
is_listening() { [[ -n $(ip netns exec far ss -Hlun) ]]; }
eventually is_listening
ip netns exec near bash -c 'for size in 5 1024 2000; do head -c $size /dev/zero >/dev/udp/198.18.0.2/5000; done'
ends_with 0
column_is out stray_packets 3
column_is out total_received "$(column out total_sent)"

# A scenario's twin.
RUNFILES_DIR=$project/.. exits 0 "$project/scenarios/socket_pairs.measure.sh" "${brief[@]}" --set pairs=1 --set payload_bytes=1000
column_is out transport "tcp udp"

# The Spark's set-up, on veth pairs that stand under its PCI addresses with names of their own.
loop=$project/tools/spark_loop.sh
mount -t tmpfs none /sys/bus
exits 3 "$loop" up
holds err "no PCI device 0000:01:00.0"
ip link add odd0 type veth peer name odd3
ip link add odd2 type veth peer name odd1
mkdir -p /sys/bus/pci/devices/{0000:01:00.0/net/odd0,0000:01:00.1/net/odd1,0002:01:00.0/net/odd2,0002:01:00.1/net/odd3}
exits 0 "$loop" up
spark=(--endpoints "$project/scenarios/endpoints/spark-both-rails.yaml")
exits 0 wiretwin measure "${spark[@]}" "${brief[@]}" --set transport=udp --set rails=2 --set pairs=2 --set target_gbps=0.1
for interface in odd1 odd3; do
  is "$(ip -n wiretwin-far -s link show $interface | awk '/RX:/ { getline; print $1 }') > 100000"
done
# Two of these ranks talk within each namespace.
exits 0 wiretwin measure "${spark[@]}" --set transport=tcp --set collective=all_to_all --set ranks=4 \
  --set payload_bytes=4096 --set duration_s=0.1
exits 0 "$loop" down
exits 0 ip link show odd1

# It waits for the links, and names one that stays down.
ip link delete odd0
ip link add odd0 type veth peer name unplugged0
ip link add odd3 type veth peer name unplugged3
ip link set unplugged0 up
LINK_WAIT=2 exits 3 "$loop" up
holds err "No link on odd3."
exits 0 "$loop" down
(sleep 1 && ip link set unplugged3 up) &
exits 0 "$loop" up
exits 0 "$loop" down
