version: 1
flows:
  - {hosts: 1-4, software: nccl, collective: all_reduce, payload_bytes: 256MiB}
  - {from: 5-8, to: 1, transport: roce, bytes: 100MB, start_s: 0.005}
