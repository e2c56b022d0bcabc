version: 1
description: A small data-centre switch

switch:
  latency: {value: 700 ns, origin: tuned, source: a small RDMA write between Sparks takes 2.1 to 2.4 us through one and 1.47 without}
  cable_delay: {value: 10 ns, origin: estimated, source: two metres}
  buffer: {value: 12 MiB, origin: estimated, source: none}
  queue_share: {value: 1, origin: estimated, source: none}
  pause_share: {value: 0.125, origin: estimated, source: none}
  ecn_min: {value: 150 kB, origin: estimated, source: usual for RoCE}
  ecn_max: {value: 1500 kB, origin: estimated, source: usual for RoCE}
  ecn_probability: {value: 0.2, origin: estimated, source: none}
