version: 1
description: NVIDIA ConnectX-5, in its usual slot
parts: [connectx]

pcie:
  gen: {value: 3, origin: spec}
  lanes: {value: 16, origin: spec}

nic:
  link: {value: 100 Gb/s, origin: spec}
  packet_time: {value: 5 ns, origin: estimated, source: it is quoted at 200 million messages a second}
  duplex_time: {value: 2.5 ns, origin: estimated, source: that rate in each direction at once}
