version: 1
description: NVIDIA ConnectX-6, in its usual slot
parts: [connectx]

pcie:
  gen: {value: 4, origin: spec}
  lanes: {value: 16, origin: spec}

nic:
  link: {value: 200 Gb/s, origin: spec}
  packet_time: {value: 4.65 ns, origin: estimated, source: it is quoted at 215 million messages a second}
  duplex_time: {value: 2.3 ns, origin: estimated, source: that rate in each direction at once}
