# The same loop, with each end on both rails. Use it with rails=2 and an even number of pairs.
# Run `sudo tools/spark_loop.sh up` first.
version: 1
near:
  namespace: wiretwin-near
  rails:
    - {interface: enp1s0f0np0, address: 198.18.0.1, pci: "0000:01:00.0", rdma_device: rocep1s0f0}
    - {interface: enP2p1s0f0np0, address: 198.18.1.1, pci: "0002:01:00.0", rdma_device: roceP2p1s0f0}
far:
  namespace: wiretwin-far
  rails:
    - {interface: enP2p1s0f1np1, address: 198.18.0.2, pci: "0002:01:00.1", rdma_device: roceP2p1s0f1}
    - {interface: enp1s0f1np1, address: 198.18.1.2, pci: "0000:01:00.1", rdma_device: rocep1s0f1}
