version: 1
description: NVIDIA H100 SXM, 80 GB
parts: [cuda-gpu]

gpu:
  sms: {value: 132, origin: spec}
  fp32_tflops: {value: 50, origin: estimated, source: three quarters of its peak of 67}
  fp16_tflops: {value: 740, origin: estimated, source: three quarters of its peak of 989}
  memory: {value: 3015 GB/s, origin: estimated, source: nine tenths of its peak of 3350}
  copy: {value: 50 GB/s, origin: estimated, source: sixteen PCIe 5 lanes}
  generation: {value: hopper, origin: spec}
  capacity: {value: 80 GB, origin: spec}
  sm_copy: {value: 36 GB/s, origin: tuned, source: suits the last copy of NCCL's large collectives}
