# What is known of the machine before any fit. //scenarios:fit_ndv4 starts from here.
# All that is left out is the DGX Spark's, as an estimate.
version: 1
description: Azure NDv4, with eight A100s on NVSwitch and a 200 Gb/s InfiniBand port for each

cpu: {clusters: 4, fast_cores: 24, slow_cores: 0, fast_speed: 0.6}
pcie: {rails: 1, gen: 4, lanes: 16, cold_page_stall: 0 ns}
nic: {link: 200 Gb/s, layer: infiniband, duplex_time: 5 ns}
switch: {latency: 150 ns}
gpu:
  {sms: 108, fp32_tflops: 18, fp16_tflops: 280, memory: 1400 GB/s, integrated: false, gpudirect: true, copy: 25 GB/s}

node:
  gpus: {value: 8, origin: spec}
  nvlink: {value: 240 GB/s, origin: estimated, source: 300 GB/s less its packets' headers}
  nvlink_latency: {value: 1000 ns, origin: estimated}

software:
  nccl:
    collective:
      channels: {value: 24, origin: estimated, source: two for each NVLink}
      channel_size: {value: 16 KiB, origin: estimated, source: suits an all-reduce on eight A100s in SuperBench's test data}
      low_latency_rate: {value: 4 GB/s, origin: estimated, source: the same}
      copy_rate: {value: 11 GB/s, origin: estimated, source: the same}
      reduce_rate: {value: 11 GB/s, origin: estimated, source: the same}
      fence_cost: {value: 4 us, origin: estimated, source: the same}
      proxy_latency: {value: 4 us, origin: estimated}
