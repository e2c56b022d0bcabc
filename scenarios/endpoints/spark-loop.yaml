# One DGX Spark with a cable from port 0 to port 1. The ends sit on different rails.
# Run `sudo tools/spark_loop.sh up` first.
# The names of interfaces and RDMA devices differ between Sparks, so addresses choose them.
version: 1
near:
  namespace: wiretwin-near
  address: 198.18.0.1
  pci: "0000:01:00.0"
far:
  namespace: wiretwin-far
  address: 198.18.0.2
  pci: "0002:01:00.1"
