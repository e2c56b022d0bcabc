# What is known of the machine before any fit.
version: 1
base: none
description: NVIDIA IGX Thor, with a ConnectX-7 and an RTX PRO 6000 Max-Q
parts: [connectx-7, ethernet-switch, thor, rtx-pro-6000-max-q]

nic:
  link: {value: 200 Gb/s, origin: spec}
  interrupt_cores: {value: 1, origin: tuned, source: as on an IGX Orin; three TCP pairs carry only 1.6 times as much as one}

gpu:
  copy: {value: 25 GB/s, origin: estimated, source: eight PCIe 5 lanes}

software:
  daqiri:
    tcp:
      softirq_packet_cost: {value: 850 ns, origin: tuned, source: that core is taken to be full with three pairs}
    udp:
      softirq_packet_cost: {value: 850 ns, origin: estimated, source: as for TCP}
