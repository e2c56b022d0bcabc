# What `diagnose` knows. docs/diagnosing.md describes the keys.
version: 1

# Ways in which a run may differ from what its row says. Each is simulated.
faults:
  slow_link:
    lower: {link_gbps: [400, 200, 100, 50, 40, 25, 10, 1]}
    odds: 3
    cause: the link runs below its stated rate
    confirm: ethtool IFACE | grep Speed
    fix: Check what the cable, both ports and any switch are rated for and have negotiated
  hot_plugged_cable:
    lower: {link_gbps: [13.4]}  # Owners report about 13.2 Gb/s on a rail, whatever the transport.
    only_on_spark: true
    known_state: true
    spread_pct: 4
    odds: 12
    cause: &hot a known Spark state, after the cable was plugged in while the machine ran
    confirm: &replugged "sudo dmesg -T | grep -iE 'mlx5.*(cable|link up)'; uptime -s"
    fix: &reboot Reboot both ends with the cable in
  hot_plugged_rails:
    when: {rails: 2}
    lower: {link_gbps: [26.8]}
    only_on_spark: true
    known_state: true
    spread_pct: 10
    odds: 30
    cause: *hot
    confirm: *replugged
    fix: *reboot
  one_rail:
    lower: {rails: [1]}
    is_ordinary: true
    odds: 6
    cause: all traffic takes one PCIe rail, and this is one rail's ceiling
    confirm: ethtool -S IFACE | grep 'vport.*bytes'  # on each rail's interface
    fix: &both_rails "Drive both rails: an interface is one rail, however many streams it carries"
    on_spark: &spark_rails On a Spark use enp1s0f0np0 and enP2p1s0f0np0 together, on different subnets
  narrow_pcie:
    lower: {pcie_lanes: [8, 4, 2, 1]}
    may_be_at_receiver: true
    odds: 2
    # Half the lanes and one generation less give the same rates.
    cause: &pcie the NIC's PCIe link has too few lanes, or has trained at a lower speed
    confirm: &lspci sudo lspci -vv -s PCI_ADDRESS | grep -E 'LnkCap:|LnkSta:'
    fix: &reseat >-
      Check the PCIe link before adding cores. Power-cycle, and check its speed in the firmware. If the
      NIC is a card, reseat it or move it to a wider slot
  slow_pcie:
    lower: {pcie_gen: [5, 4, 3, 2, 1]}
    may_be_at_receiver: true
    odds: 2
    cause: *pcie
    confirm: *lspci
    fix: *reseat
  small_pcie_payload:
    lower: {pcie.max_payload: [256, 128]}
    odds: 0.5
    cause: PCIe packets are small, so their headers take more of the link
    confirm: sudo lspci -vv -s PCI_ADDRESS | grep MaxPayload
    fix: Raise the payload size in the firmware, or boot with pci=pcie_bus_perf
  small_mtu:
    when: {transport: [roce, tcp, udp]}
    lower: {mtu: [1500]}
    is_ordinary: true
    odds: 4
    cause: one end has no jumbo frames, and a connection takes the smaller MTU
    confirm: &mtu ip link show IFACE; ibv_devinfo | grep active_mtu
    fix: &jumbo Run `sudo ip link set IFACE mtu 9000` at both ends, and raise it on any switch between
  threads_apart:
    when: {placement: split}
    set: {placement: cross-cluster}
    spread_pct: 12
    odds: 4
    cause: &apart threads that hand packets to each other are unpinned or in different clusters
    confirm: &cores ps -Lo tid,psr,pcpu,comm -p PID
    fix: &pin Pin each thread to a fast core of its own, and an end's threads to one cluster; `lscpu -e` shows them
    on_spark: &spark_cores On a Spark the fast ones are cores 5-9 or 15-19
  threads_on_one_core:
    when: {placement: split}
    set: {placement: shared}
    odds: 2
    cause: threads take turns on one core
    confirm: *cores
    fix: *pin
    on_spark: *spark_cores
  slow_cores:
    lower: {cpu.fast_speed: [x0.75, x0.55, x0.35]}
    odds: 1.5
    cause: the cores are slow, through placement on efficiency cores or a low clock
    confirm: ps -Lo tid,psr,comm -p PID; lscpu -e; cpupower frequency-info -p
    fix: Pin the threads to fast cores, and run `sudo cpupower frequency-set -g performance`
    on_spark: *spark_cores
  one_interrupt_core:
    when: {transport: [tcp, udp]}
    lower: {nic.interrupt_cores: [1]}
    cause: one core does all the kernel's receive work
    confirm: grep NET_RX /proc/softirqs
    fix: Add receive queues with `ethtool -L`, and spread their interrupts over the cores
  idle_pairs:
    lower: {pairs: [x0.5, 1]}
    cause: only some of the connections carry traffic
    confirm: ss -tuni; rdma resource show qp
    fix: Check that every connection started, and that the figure is their sum
  idle_receive_queues:
    when: {transport: dpdk}
    lower: {rx_queues: [x0.5, 1]}
    odds: 2
    cause: packets reach only some of the receive queues
    confirm: "dpdk-telemetry.py <<< /ethdev/xstats,0  # rx_qN_packets"
    fix: Give each queue a flow of its own, by a steering rule or by ports that RSS tells apart
  idle_send_queues:
    when: {transport: dpdk}
    lower: {tx_queues: [x0.5, 1]}
    cause: only some of the send queues are fed
    confirm: "dpdk-telemetry.py <<< /ethdev/xstats,0  # tx_qN_packets"
    fix: Give each send queue a thread of its own
  small_batch:
    lower: {batch: [4, 1]}
    cause: each call moves too few packets
    confirm: wiretwin measure FILE --set batch=1,4,64
    fix: Send and receive more packets in each call
  shallow_send_queue:
    when: {transport: roce}
    lower: {tx_depth: [64, 32, 16, 8, 4, 2, 1]}
    cause: too few sends are in flight to fill the path
    confirm: wiretwin measure FILE --set tx_depth=4,32,256
    fix: Deepen the send queue (perftest's -t), and keep it full
  shallow_send_ring:
    when: {transport: dpdk}
    lower: {tx_depth: [64, 32, 16]}  # Drivers hardly allow fewer.
    cause: the send ring is too short to keep the NIC busy
    confirm: wiretwin measure FILE --set tx_depth=64,1024
    fix: Ask for more descriptors in rte_eth_tx_queue_setup
  shallow_receive_ring:
    when: {transport: [dpdk, udp]}
    lower: {rx_depth: [256, 64, 16]}
    cause: the receive ring is too short for the bursts
    confirm: ethtool -g IFACE; ethtool -S IFACE | grep rx_out_of_buffer
    fix: Lengthen the ring, with `ethtool -G IFACE rx 8192` or DPDK's descriptor count
  long_rnr_timer:
    when: &sends {transport: roce, roce_op: send}
    raise: {rnr_timer_ms: [655.36]}
    odds: 6
    cause: &rnr >-
      RNR stalls. The sender outruns the posted receives, and each miss waits out the longest RNR
      timer, which is code 0 and rdma_cm's default
    confirm: &rnr_counters >-
      grep . /sys/class/infiniband/*/ports/1/hw_counters/{out_of_buffer,rnr_nak_retry_err}
    fix: &rnr_fix >-
      Post more receives (rx_depth), and shorten the timer: min_rnr_timer 12 is 0.64 ms
  few_receives:
    when: *sends
    lower: {rx_depth: [64, 16, 4, 1]}
    odds: 2
    cause: RNR stalls. The sender outruns the posted receives
    confirm: *rnr_counters
    fix: Post more receives, and post each again as soon as it completes
  few_receives_and_long_timer:
    when: *sends
    lower: {rx_depth: [64, 16, 4, 1]}
    set: {rnr_timer_ms: 655.36}
    cause: *rnr
    confirm: *rnr_counters
    fix: *rnr_fix
  few_outstanding_reads:
    when: {transport: roce, roce_op: read}
    lower: {nic.outstanding_reads: [4, 1]}
    cause: the queue pair may have too few reads unanswered
    confirm: ibv_devinfo -v | grep rd_atom
    fix: Raise max_rd_atomic and max_dest_rd_atomic (perftest's -o)
  not_inline:
    when: {direction: ping-pong, transport: roce}
    lower: {roce.inline_size: [0]}
    odds: 3
    cause: small messages are not sent inline, so the NIC must fetch each from memory
    confirm: ib_write_lat -I 220  # against -I 0
    fix: Ask for max_inline_data and set IBV_SEND_INLINE. Data in a GPU's memory cannot go inline
  no_blueflame:
    when: {direction: ping-pong, transport: roce}
    lower: {nic.blueflame: [0]}
    cause: the NIC must fetch each request, because the host has no write combining for BlueFlame
    confirm: "sudo dmesg | grep -i 'write combining'; env | grep MLX5_SHUT_UP_BF"
    fix: Unset MLX5_SHUT_UP_BF, and use a kernel that maps the NIC's doorbells write-combining
  through_a_switch:
    when: {direction: ping-pong, hosts: 2}
    set: {topology: switch}
    is_ordinary: true
    spread_pct: 15
    odds: 10
    cause: the path has a switch that the row does not name, which is no fault
    confirm: lldpcli show neighbors; ibtracert LID LID
    fix: Say so with --set topology=switch
  small_socket_buffer:
    when: {transport: [tcp, udp]}
    # Twice Linux's default limit, its default, and what old programs ask for.
    lower: {socket_buffer_bytes: [425984, 212992, 65536, 16384]}
    odds: 2
    cause: the kernel granted a smaller socket buffer
    confirm: ss -tuam | grep -o 'rb[0-9]*'; sysctl net.core.rmem_max net.core.wmem_max
    fix: Raise net.core.rmem_max and wmem_max, which cap what is granted without an error
  no_udp_offload:
    when: {transport: udp}
    set: {udp.offload: false}
    cause: datagrams pass the kernel one by one, without GSO and GRO
    confirm: ethtool -k IFACE | grep -E 'udp-segmentation|generic-receive'
    fix: Turn them on with `ethtool -K IFACE gro on tx-udp-segmentation on`
  no_overlap:
    when: {workload: [fft, gemm, gemm_fp16]}
    set: {overlap: false}
    odds: 2
    cause: receiving waits for each compute call
    confirm: nsys profile --stats=true PROGRAM
    fix: Receive into one buffer while the last is computed on, and wait on events, not the stream
  no_pfc:
    when: {pfc: true}
    set: {pfc: false}
    spread_pct: 30
    odds: 3
    cause: &pfc_off PFC is off on some port, as it often is after a reboot, so the switch drops packets
    confirm: &pfc_state >-
      wiretwin doctor --watch 10  # under load: PFC and MTU per port, and which RDMA counters moved
    fix: &pfc_on >-
      Turn PFC on for RoCE's priority, with one MTU, on every host and switch port, and make that
      survive a reboot. packet_seq_err, out_of_sequence and local_ack_timeout_err should then stand still
  library_on_sockets:
    when: {software: [nccl, mscclpp], collective: &collectives [all_reduce, all_gather, reduce_scatter, broadcast, all_to_all, sendrecv, reduce]}
    set: {transport: tcp}
    spread_pct: 40  # Sockets' rate varies with the kernel and the library's threads.
    at_most: true  # They may take any one interface, even the management port.
    odds: 100  # It happens without an error, and is by far the commonest cause of a collapse.
    cause: &sockets NCCL has fallen back to TCP sockets, or this build of it does not use RDMA
    confirm: &nccl_transport NCCL_DEBUG=INFO PROGRAM 2>&1 | grep -E 'NCCL version|NET/(IB|Socket)'
    fix: &nccl_fix >-
      Check NCCL's transport: the log must say NET/IB. Name the devices in NCCL_IB_HCA, give a
      container /dev/infiniband and libibverbs, and try a current build
  idle_nics:
    when: {collective: *collectives, node.gpus: [2, 4, 8], transport: roce}
    lower: {link_gbps: [x0.18, x0.125, x0.06]}
    known_state: true
    spread_pct: 25
    odds: 10
    cause: NCCL uses few of a host's NICs, or copies through its memory for want of GPUDirect RDMA
    confirm: NCCL_DEBUG=INFO PROGRAM 2>&1 | grep -E 'NET/IB|GDRDMA'; lsmod | grep peermem
    fix: Name a NIC for each GPU in NCCL_IB_HCA, load nvidia-peermem, and turn PCIe ACS off
  no_nvlink:
    when: {collective: *collectives, node.gpus: [2, 4, 8], hosts: 1}
    lower: {node.nvlink: [x0.5, x0.25, x0.1, x0.04, x0.015]}
    known_state: true
    spread_pct: 25
    odds: 10
    cause: the GPUs talk over PCIe or through the host's memory, or over only some of their NVLinks
    confirm: nvidia-smi topo -m; nvidia-smi nvlink -s; systemctl status nvidia-fabricmanager
    fix: Unset NCCL_P2P_DISABLE, and start the fabric manager
  few_channels:
    when: {collective: *collectives}
    lower: {channels: [2, 1]}
    cause: the collective runs on too few channels
    confirm: NCCL_DEBUG=INFO PROGRAM 2>&1 | grep 'coll channels'
    fix: Unset NCCL_MAX_NCHANNELS, or raise NCCL_MIN_NCHANNELS
  flagged_data:
    when: {collective: *collectives, collective.on_gpu: true}
    set: {protocol: low-latency}
    odds: 2
    cause: the library sends this size with its low-latency protocol, which doubles the bytes
    confirm: NCCL_PROTO=Simple PROGRAM
    fix: Unset NCCL_PROTO, or set it to Simple for sizes like this

  loop_inside_nic:
    when: {hosts: 1}
    raise: {link_gbps: [10000]}  # No wire at all.
    known_state: true
    speeds_up: true
    odds: 4
    cause: &loop the traffic looped inside the NIC and never reached the cable
    confirm: &phy ethtool -S IFACE | grep -E '[rt]x_bytes_phy'  # before and after a run
    fix: &loop_fix >-
      Send from one port to the other, with each in a network namespace of its own, and check that
      the PHY counters move
  faster_link:
    raise: {link_gbps: [25, 50, 100, 200, 400]}
    speeds_up: true
    odds: 3
    cause: the cable is faster than the row says
    confirm: ethtool IFACE | grep Speed; ethtool -S IFACE | grep -E '[rt]x_bytes_phy'
    fix: Correct link_gbps, once the PHY counters show that the traffic crossed that cable
  more_rails:
    raise: {rails: [2]}
    speeds_up: true
    odds: 2
    cause: the run used more PCIe rails than the row says
    confirm: ethtool -S IFACE | grep 'vport.*bytes'
    fix: Correct rails
  not_paced:
    lower: {target_gbps: [0]}
    speeds_up: true
    cause: the sender was not paced
    confirm: wiretwin measure FILE --set target_gbps=1
    fix: Check the program's rate option, and its unit
  both_directions_summed:
    when: {direction: both}
    scale: 2
    odds: 6
    cause: the figure is the sum of both directions, as perftest prints it with -b
    confirm: wiretwin import PRINT_OUT
    fix: Halve it; gbps counts one direction

# A right measurement, wrongly converted. `scale` is the quoted figure over the true one.
units:
  mebibytes_as_megabytes:
    scale: 0.953674
    cause: a unit mistake. MiB/s were taken for MB/s; perftest's "MB/sec" is MiB/s
    confirm: wiretwin import PRINT_OUT
    fix: Multiply MiB/s by 0.008389 for Gb/s, or run perftest with --report_gbits
  gibibits_as_gigabits:
    scale: 0.931323
    odds: 0.3
    cause: a unit mistake. The rate was divided by 2^30, not 10^9
    confirm: wiretwin import PRINT_OUT
    fix: Multiply it by 1.0737
  bytes_as_bits:
    scale: 0.125
    cause: a unit mistake. GB/s were taken for Gb/s
    confirm: wiretwin import PRINT_OUT
    fix: Multiply it by 8
  bits_as_bytes:
    scale: 8
    cause: a unit mistake. Gb/s were taken for GB/s, and multiplied by 8
    confirm: wiretwin import PRINT_OUT
    fix: Divide it by 8
  mebibytes_as_gigabits:
    scale: 119.209
    cause: a unit mistake. The figure is in MiB/s
    confirm: wiretwin import PRINT_OUT
    fix: Multiply it by 0.008389
  megabits_as_gigabits:
    scale: 1000
    cause: a unit mistake. The figure is in Mb/s
    confirm: wiretwin import PRINT_OUT
    fix: Divide it by 1000

# Costly settings that the row itself states, and the change that would lift them. Those with
# `is_fault` are a cause; the others are choices, and leave the cell healthy.
remedies:
  pin_threads:
    when: {placement: [unpinned, cross-cluster]}
    set: {placement: split}
    is_fault: true
    spread_pct: 20
    odds: 30
    cause: *apart
    confirm: *cores
    fix: *pin
    on_spark: *spark_cores
  shorten_rnr_timer:
    when: {transport: roce, roce_op: send, rnr_timer_ms: 655.36}
    set: {rnr_timer_ms: 0.64}
    is_fault: true
    odds: 30
    cause: *rnr
    confirm: *rnr_counters
    fix: *rnr_fix
  turn_on_pfc:
    when: {pfc: false, transport: roce}
    set: {pfc: true}
    is_fault: true
    spread_pct: 30
    odds: 30
    cause: *pfc_off
    confirm: *pfc_state
    fix: *pfc_on
  use_rdma:
    when: {software: [nccl, mscclpp], collective: *collectives, transport: tcp}
    set: {transport: roce}
    is_fault: true
    at_most: true
    spread_pct: 40
    odds: 100
    cause: *sockets
    confirm: *nccl_transport
    fix: *nccl_fix
  post_more_receives:
    when: *sends
    limited_by: [rnr]
    set: {rx_depth: x16}
    cause: RNR stalls limit it, as the sender outruns the posted receives
    confirm: *rnr_counters
    fix: Post more receives
  spread_channels:
    when: {collective: *collectives, rails: 1}
    limited_by: [pcie_tx, pcie_rx, memory_rx]
    set: {rails: 2}
    cause: this is one PCIe rail's ceiling
    confirm: NCCL_DEBUG=INFO PROGRAM 2>&1 | grep NET/IB
    fix: Drive both rails
    only_on_spark: true
    on_spark: On a Spark set NCCL_IB_HCA=rocep1s0f0,roceP2p1s0f0
  drive_both_rails:
    when: {rails: 1}
    limited_by: [pcie_tx, pcie_rx, memory_rx]
    set: {rails: 2, pairs: x2}
    cause: this is one PCIe rail's ceiling
    confirm: ethtool -S IFACE | grep 'vport.*bytes'
    fix: *both_rails
    only_on_spark: true
    on_spark: *spark_rails
  connect_on_each_rail:
    when: {pairs: 1, rails: 2}
    limited_by: [pcie_tx, pcie_rx, memory_rx]
    set: {pairs: 2}
    cause: a connection stays on one PCIe rail, and this is one rail's ceiling
    confirm: ethtool -S IFACE | grep 'vport.*bytes'
    fix: *both_rails
    only_on_spark: true
    on_spark: *spark_rails
  use_jumbo_frames:
    when: {mtu: 1500, transport: [roce, tcp], nic.layer: ethernet}
    limited_by: [wire, nic, nic_duplex, memory_rx]
    set: {mtu: 9000}
    gain_pct: 4
    cause: small frames cost the link more headers, and the NIC more packets
    confirm: *mtu
    fix: *jumbo

# What a row shows by itself.
readings:
  cold_start:
    cause: a cold start, which slowed only the first timing
    confirm: PROGRAM -w 20  # more warm-up calls
    fix: Repeat the run, with more warm-up calls or from a smaller size
  dip:
    cause: a dip
    confirm: PROGRAM -b SIZE -e SIZE -n 200
    fix: If that size matters to you, run it again for longer. A dip that stays is where the library changes its protocol
  uneven_directions:
    cause: the two directions differ, so one end sends or receives more slowly than the other
    confirm: iperf3 -c HOST; iperf3 -c HOST -R  # each direction alone
    fix: If each is fast alone, the streams shared a core, as before iperf3 3.16. If not, compare the two hosts' MTU, offloads and PCIe links
  rnr_stalls:
    cause: RNR stalls, in which a sender finds no receive posted and waits out the RNR timer
    confirm: *rnr_counters
    fix: Shorten min_rnr_timer, and look for what keeps the receiver from posting in time, such as a busy or shared core
  lossy_path:
    cause: the path loses packets, so TCP repeats them and slows down
    confirm: ethtool -S IFACE | grep -E 'discard|crc|out_of_buffer'  # at both ends, and on the switch
    fix: >-
      Replace a cable that counts CRC errors. For discards, lengthen the receive ring, turn on pause
      frames, or pace the sender where a faster link feeds a slower one
  failed_run:
    cause: the run failed, so there is no figure
    confirm: Run it again, and read both ends' output; these tools can fail and still exit 0
    fix: Mend what the error names. Keep the cell as failed, never as a zero
  link_not_timed:
    cause: the link was not in the timed part
    confirm: ib_write_lat -s BYTES  # at the same size
    fix: Start the clock before the send is posted, and stop it when the last byte has arrived
  no_phy_packets:
    cause: *loop
    confirm: *phy
    fix: *loop_fix
  drops_without_pauses:
    cause: "pfc=false: PFC is off on some port, as it often is after a reboot, so the switch drops packets"
    confirm: *pfc_state
    fix: *pfc_on
  slow_library:
    cause: *sockets
    confirm: *nccl_transport
    fix: *nccl_fix
  socket_overflow:
    cause: the socket buffer overflows, because datagrams come faster than they are read
    confirm: nstat -az UdpRcvbufErrors; ss -uam; sysctl net.core.rmem_max
    fix: >-
      Pace the sender. A larger buffer only rides out bursts, and Linux grants at most twice
      net.core.rmem_max
  ring_overflow:
    cause: the receive ring overflows, because packets come faster than the receiver takes them
    confirm: "dpdk-telemetry.py <<< /ethdev/xstats,0  # rx_missed_errors"
    fix: Add receive queues, each with a fast core of its own. A longer ring only rides out bursts
  byte_limit:
    cause: the limit is bytes, not packets, as where a PCIe link carries less than it should
    confirm: sudo lspci -vv -s PCI_ADDRESS | grep -E 'LnkCap:|LnkSta:|MaxPayload'
    fix: Check the PCIe link before adding cores
  impossible:
    cause: none fits, and the figure is impossible on this link
    confirm: *phy
    fix: Check the row's settings and unit, and that the PHY counters show the traffic
  slow_latency:
    cause: none fits; something that the model lacks holds each message up
    confirm: "wiretwin doctor; cpupower idle-info; sudo lspci -vv -s PCI_ADDRESS | grep ASPM"
    fix: >-
      Pin both ends to fast cores near the NIC, turn off deep idle states and PCIe power saving, and
      stop other traffic on the path. Then check how many switches and how much cable lie between
  none_fits:
    cause: none fits
    confirm: wiretwin doctor
    fix: >-
      Check the row's settings, and measure other sizes. Two faults may be at work, or the model may
      not describe this machine or program; `wiretwin calibrate` fits it
