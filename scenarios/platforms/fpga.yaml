version: 1
description: >
  A sensor that is only a port, such as a digitiser. It sends evenly spaced packets at no cost, and
  receives no data. Name it as sender_platform, or as a host's platform in a topology file.
base: generic
node:
  port_only: {value: true, origin: spec}
pcie:
  rails: {value: 1, origin: spec}
nic:
  link: {value: 100 Gb/s, origin: estimated, source: none}
