version: 1
description: NVIDIA RTX 6000 Ada
parts: [cuda-gpu]

gpu:
  sms: {value: 142, origin: spec}
  fp32_tflops: {value: 30, origin: estimated, source: a third of its peak as on the Spark}
  fp16_tflops: {value: 200, origin: estimated, source: none}
  memory: {value: 840 GB/s, origin: estimated, source: seven eighths of its peak of 960}
  copy: {value: 25 GB/s, origin: estimated, source: sixteen PCIe 4 lanes}
  generation: {value: ampere, origin: spec}
  capacity: {value: 48 GB, origin: spec}
  sm_copy: {value: 36 GB/s, origin: estimated, source: as an H100's}
