%YAML 1.2
---
daqiri:
  cfg:
    version: 1
    stream_type: "raw"
    memory_regions:
      - {name: data, kind: host_pinned, num_bufs: 40000, buf_size: 1064}
    interfaces:
      - address: <0000:00:00.0>
        tx:
          queues:
            - {cpu_core: 16, batch_size: 2048}
      - address: <0000:00:00.0>
        rx:
          queues:
            - {cpu_core: 17, batch_size: 2048}
            - {cpu_core: 18, batch_size: 2048}
bench_tx:
  - {cpu_core: 15, batch_size: 2048, payload_size: 1000, header_size: 64, ip_dst_addr: 198.18.0.9}
