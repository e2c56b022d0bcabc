pcie:
  lanes: {value: 16, origin: spec, source: the data sheet}
nic:
  link: 400 Gb/s
