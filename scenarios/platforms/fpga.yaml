version: 1
description: >
  A sensor that is only a port, such as a digitiser. It sends evenly spaced packets at no cost, and
  receives no data. Name it as sender_platform, or as a host's platform in a topology file.
node: {port_only: true}
pcie: {rails: 1}
nic: {link: 100 Gb/s}
