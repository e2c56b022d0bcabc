# The same loop, with each end on both rails. Use it with rails=2 and an even number of pairs.
# Run `sudo tools/spark_loop.sh up` first.
# The names of interfaces and RDMA devices differ between Sparks, so addresses choose them.
version: 1
near:
  namespace: wiretwin-near
  rails:
    - {address: 198.18.0.1, pci: "0000:01:00.0"}
    - {address: 198.18.1.1, pci: "0002:01:00.0"}
far:
  namespace: wiretwin-far
  rails:
    - {address: 198.18.0.2, pci: "0002:01:00.1"}
    - {address: 198.18.1.2, pci: "0000:01:00.1"}
