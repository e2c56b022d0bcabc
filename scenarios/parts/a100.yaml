version: 1
description: NVIDIA A100 SXM, 40 GB
parts: [cuda-gpu]

gpu:
  sms: {value: 108, origin: spec}
  fp32_tflops: {value: 18, origin: estimated, source: nine tenths of its peak of 19.5}
  fp16_tflops: {value: 280, origin: estimated, source: nine tenths of its peak of 312}
  memory: {value: 1400 GB/s, origin: estimated, source: nine tenths of its peak of 1555}
  copy: {value: 25 GB/s, origin: estimated, source: sixteen PCIe 4 lanes}
  generation: {value: ampere, origin: spec}
  capacity: {value: 40 GB, origin: spec}
  sm_copy: {value: 26 GB/s, origin: tuned, source: sixteen channels fill its NICs}
