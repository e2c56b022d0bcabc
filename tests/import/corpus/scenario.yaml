version: 1
software: daqiri
pairs: &few [1, 2]
pcie: {lanes: 8}
cells:
  - {transport: tcp, payload_bytes: [1000, 1MiB], seed: *few}
