# What is known of the machine before any fit.
version: 1
base: none
description: NVIDIA IGX Orin, with a ConnectX-7 and an RTX 6000 Ada on one PCIe switch
parts: [connectx-7, ethernet-switch, orin, rtx-6000-ada]

pcie:
  lanes: {value: 8, origin: estimated, source: not stated; four would not carry the measured rates}
  max_payload: {value: 128 B, origin: spec, source: DAQIRI's report}

nic:
  link: {value: 100 Gb/s, origin: estimated, source: inferred from DAQIRI's rates}
  interrupt_cores: {value: 1, origin: spec, source: DAQIRI found all receive softirqs on core 0}

gpu:
  copy: {value: 12 GB/s, origin: estimated, source: eight PCIe 4 lanes between the switch and the CPU}

software:
  daqiri:
    dpdk:
      send_cost: {value: 25 ns, origin: tuned, source: a second receive queue gains nothing so the sender is the limit}
      consume_cost: {value: 22 ns, origin: tuned, source: one worker keeps up with that sender}
    roce:
      rx_depth: {value: 128, origin: spec, source: DAQIRI's report}
    tcp:
      softirq_packet_cost: {value: 1400 ns, origin: tuned, source: four pairs carry no more than one so the softirqs' core is full}
    udp:
      softirq_packet_cost: {value: 1400 ns, origin: tuned, source: as for TCP}
