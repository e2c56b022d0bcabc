version: 1
description: InfiniBand links and switches
parts: [ethernet-switch]

nic:
  layer: {value: infiniband, origin: spec}
switch:
  latency: {value: 150 ns, origin: estimated, source: none}
