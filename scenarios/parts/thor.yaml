version: 1
description: NVIDIA Thor's cores, memory and widest PCIe link
parts: [linux-host]

cpu:
  clusters: {value: 1, origin: spec, source: Thor}
  fast_cores: {value: 14, origin: spec, source: Neoverse V3AE at 2.6 GHz}
  fast_speed: {value: 0.6, origin: estimated, source: two thirds of the clock of a Spark's core and a narrower one}
  sleep_overshoot: {value: 98 us, origin: estimated, source: as on a Spark}
  maker: {value: arm, origin: spec}

pcie:
  gen: {value: 5, origin: spec}
  lanes: {value: 8, origin: estimated, source: its widest link; the NIC's own is not stated}
  packet_time: {value: 40 ns, origin: estimated, source: as on a Spark}
