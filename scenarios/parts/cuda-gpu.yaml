version: 1
description: What NVIDIA's GPUs share

gpu:
  integrated: {value: false, origin: spec}
  gpudirect: {value: true, origin: spec}
  launch_cost: {value: 2.5 us, origin: estimated, source: half of the 5 us that a Spark takes to launch and synchronise}
  sync_latency: {value: 2.5 us, origin: estimated, source: the other half of those 5 us}
  shortest_kernel: {value: 2 us, origin: estimated, source: an empty CUDA kernel runs for 1 to 3 us}
  dma_slowdown: {value: 0.5, origin: tuned, source: suits DAQIRI's workloads on a Spark}
  reported_link: {value: 48 GB/s, origin: spec, source: sixteen PCIe 5 lanes; a slower slot is the NIC's limit too}
