# One DGX Spark with a cable from port 0 to port 1. The ends sit on different rails.
# Run `sudo tools/spark_loop.sh up` first.
version: 1
near:
  namespace: wiretwin-near
  interface: enp1s0f0np0
  address: 198.18.0.1
  pci: "0000:01:00.0"
  rdma_device: rocep1s0f0
far:
  namespace: wiretwin-far
  interface: enP2p1s0f1np1
  address: 198.18.0.2
  pci: "0002:01:00.1"
  rdma_device: roceP2p1s0f1
