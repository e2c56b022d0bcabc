# Which end a second queue helps.
version: 1
platform: dgx-spark
software: daqiri
link_gbps: 100
transport: dpdk
batch: 10240
tx_queues: [1, 2]
rx_queues: [1, 2]
payload_bytes: [64, 256, 1024, 4096, 8000]
