# What `calibrate` needs of a new machine: for each transport, a size that the cost of each message
# limits, one that the cost of each byte does, and one between. About a minute to measure.
version: 1
duration_s: 1
repeats: 3
cells:
  - transport: tcp
    payload_bytes: [64, 1024, 16KiB, 1MiB]
  - transport: udp
    payload_bytes: [64, 512, 2048, 8000]
  - transport: dpdk
    payload_bytes: [64, 512, 2048, 8000]
