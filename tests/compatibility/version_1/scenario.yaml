version: 1
name: compatibility
description: Each form that a scenario of version 1 may take.
platform: platform.yaml
software: daqiri
Link-Gbps: 12.5 GB/s
duration_s: 250 ms
repeats: 2
pcie.max_payload: 512 B
nic: {buffer: 1MiB}
cells:
  - {transport: tcp, pairs: [1, 2], payload_bytes: [1000, 64KiB]}
  - {transport: roce, roce_op: write, payload_bytes: 8MB, overlap: no, repeats: 1}
