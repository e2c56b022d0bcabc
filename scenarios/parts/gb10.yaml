version: 1
description: NVIDIA GB10's cores, memory and two narrow PCIe links, and its GPU
parts: [linux-host, cuda-gpu]

cpu:
  clusters: {value: 2, origin: spec, source: GB10}
  fast_cores: {value: 5, origin: spec, source: Cortex-X925 at 3.9 GHz}
  slow_cores: {value: 5, origin: spec, source: Cortex-A725 at 2.8 GHz}
  fast_speed: {value: 1, origin: spec, source: the reference core}
  sleep_overshoot: {value: 98 us, origin: tuned, source: timer slack and leaving the idle state; suits DAQIRI's small RoCE cells}
  maker: {value: arm, origin: spec}

pcie:
  rails: {value: 2, origin: spec}
  gen: {value: 5, origin: spec}
  lanes: {value: 4, origin: spec}
  max_payload: {value: 256 B, origin: tuned, source: the only size that allows perftest's 111.7 Gb/s on one rail}
  max_read_request: {value: 4096 B, origin: spec, source: as DAQIRI sets it}
  packet_time: {value: 40 ns, origin: tuned, source: two receive queues stop at 26 million packets a second while the sender fills the wire}

nic:
  interrupt_cores: {value: 20, origin: estimated, source: a receive queue on each core}

gpu:
  sms: {value: 48, origin: spec}
  fp32_tflops: {value: 9.56, origin: estimated, source: 337 us for a GEMM at n = 1024 whose 64 tiles take two waves}
  fp16_tflops: {value: 71.5, origin: estimated, source: 47.7 TFLOP/s in BF16 at n = 1024 in the same way}
  memory: {value: 238 GB/s, origin: spec, source: published read bandwidth; the memory's peak is 273}
  integrated: {value: true, origin: spec}
  gpudirect: {value: false, origin: spec}
  copy: {value: 59 GB/s, origin: spec, source: published host-to-device bandwidth}
  generation: {value: blackwell, origin: spec}
  capacity: {value: 128 GB, origin: spec}
  sm_copy: {value: 25 GB/s, origin: estimated, source: as an A100's}
  reported_link: {value: 3 GB/s, origin: spec, source: an owner's NCCL log; the GPU reports PCIe 1}
