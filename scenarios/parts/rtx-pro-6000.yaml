version: 1
description: NVIDIA RTX PRO 6000, 600 W
parts: [cuda-gpu]

gpu:
  sms: {value: 188, origin: spec}
  fp32_tflops: {value: 41, origin: estimated, source: a third of its peak of 125 as on the Spark}
  fp16_tflops: {value: 286, origin: estimated, source: 57% of its peak of 500 as on the Spark}
  memory: {value: 1570 GB/s, origin: estimated, source: seven eighths of its peak of 1792}
  copy: {value: 50 GB/s, origin: estimated, source: sixteen PCIe 5 lanes}
  generation: {value: blackwell, origin: spec}
  capacity: {value: 96 GB, origin: spec}
  sm_copy: {value: 36 GB/s, origin: estimated, source: as an H100's}
