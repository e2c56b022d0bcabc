version: 1
description: NVIDIA Orin's cores and memory
parts: [linux-host]

cpu:
  clusters: {value: 3, origin: spec, source: Orin}
  fast_cores: {value: 4, origin: spec, source: Cortex-A78AE at 1.97 GHz}
  fast_speed: {value: 0.4, origin: estimated, source: half the clock of a Spark's core and a narrower one}
  sleep_overshoot: {value: 98 us, origin: estimated, source: as on a Spark}
  maker: {value: arm, origin: spec}

pcie:
  packet_time: {value: 40 ns, origin: estimated, source: as on a Spark}
