version: 1
description: NVIDIA ConnectX-7, in its usual slot
parts: [connectx]

pcie:
  gen: {value: 5, origin: spec}
  lanes: {value: 16, origin: spec}

nic:
  link: {value: 400 Gb/s, origin: spec}
  packet_time: {value: 2.9 ns, origin: estimated, source: it is quoted at 330 to 370 million messages a second}
  duplex_time: {value: 1.45 ns, origin: estimated, source: that rate in each direction at once}
