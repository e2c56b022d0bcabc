%YAML 1.2
---
daqiri:
  cfg:
    stream_type: socket
    interfaces:
      - socket_config: {local_addr: "roce://198.18.0.9:4096"}
rdma_bench_server: {message_size: 65536, rx_depth: 20, send: false, receive: true}
rdma_bench_client: {message_size: 65536, tx_depth: 16, send: true, receive: false}
