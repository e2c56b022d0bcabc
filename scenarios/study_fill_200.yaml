# What fills a 200 Gb/s cable between two Sparks: each transport on one rail and on both.
version: 1
platform: dgx-spark
hosts: 2
link_gbps: 200
rails: [1, 2]
cells:
  - transport: roce
    payload_bytes: [1KiB, 4KiB, 1MiB]
    pairs: 2
  - transport: dpdk
    payload_bytes: [256, 512, 1024, 8000]
  - transport: tcp
    payload_bytes: 1MiB
    pairs: [2, 8, 16]
  - transport: udp
    payload_bytes: 8000
    pairs: [2, 8, 16]
