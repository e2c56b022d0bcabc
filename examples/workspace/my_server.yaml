base: generic
nic:
  link: {value: 25 Gb/s, origin: spec, source: the NIC's label}
