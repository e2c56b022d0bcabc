# RoCE sends, from those that the threads limit to those that fill the wire.
version: 1
platform: dgx-spark
software: daqiri
link_gbps: 100
transport: roce
payload_bytes: [4KiB, 8KiB, 64KiB, 1MiB, 8MB]
