version: 1
near:
  namespace: left
  cores: [3, 1]
  rails:
    - {interface: eth0, address: 198.18.0.1, port: 5000, pci: "0000:01:00.0", rdma_device: mlx5_0}
    - {interface: eth1, address: 198.18.1.1, vdev: "net_memif0,role=server"}
far:
  host: node2
  launcher: srun
  workers: /opt/wiretwin
  rails:
    - {interface: eth2, address: 198.18.0.2}
    - {interface: eth3}
