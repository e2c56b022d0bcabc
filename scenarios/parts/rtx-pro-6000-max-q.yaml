version: 1
description: NVIDIA RTX PRO 6000 Max-Q, 300 W
parts: [rtx-pro-6000]

gpu:
  fp32_tflops: {value: 36, origin: estimated, source: a third of its peak of 110 as on the Spark}
  fp16_tflops: {value: 252, origin: estimated, source: 57% of its peak of 440 as on the Spark}
