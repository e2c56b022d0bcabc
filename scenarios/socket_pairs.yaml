# How kernel sockets scale with parallel connections.
version: 1
platform: dgx-spark
software: daqiri
link_gbps: 100
cells:
  - transport: tcp
    payload_bytes: [1000, 8000, 1MiB]
    pairs: [1, 2, 4]
  - transport: udp
    payload_bytes: [1000, 8000]
    pairs: [1, 2, 4]
