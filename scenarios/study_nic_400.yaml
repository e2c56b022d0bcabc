# A 400 Gb/s NIC on one PCIe link of each width. All else is a Spark's.
version: 1
platform: dgx-spark
hosts: 2
link_gbps: 400
transport: roce
payload_bytes: 1MiB
software: [perftest, wiretwin]
pcie_gen: [5, 6]
pcie_lanes: [4, 8, 16]
