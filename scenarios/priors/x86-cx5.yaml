# What is known of the machine before any fit.
version: 1
base: none
description: An x86 server with a ConnectX-5 on sixteen PCIe 3 lanes
parts: [connectx-5, ethernet-switch, x86-server, a100]

cpu:
  fast_speed: {value: 0.65, origin: estimated, source: a Xeon of its time at 2.7 GHz}

pcie:
  max_payload: {value: 256 B, origin: estimated, source: the most that Xeons of its time allow}

gpu:
  copy: {value: 12 GB/s, origin: estimated, source: sixteen PCIe 3 lanes}

error:
  latency: {value: 50 %, origin: estimated, source: the only published latencies are a virtual machine's through switches of unknown number}
