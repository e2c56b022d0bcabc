near: {cores: 1, rails: [{interface: eth0, address: 198.18.0.1}]}
far: {host: node2, launcher: ssh, rdma_device: mlx5_0}
