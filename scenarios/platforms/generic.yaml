version: 1
description: >
  Any machine that wiretwin does not know. Only its shape is a guess at a server; all else is the
  DGX Spark's. Predictions on it hold where the link is the limit, and are rough elsewhere.

cpu: {clusters: 1, fast_cores: 16, slow_cores: 0}
pcie: {rails: 2, gen: 5, lanes: 16}
nic: {link: 400 Gb/s, interrupt_cores: 16}
gpu: {integrated: false, gpudirect: true, sms: 128, fp32_tflops: 40, fp16_tflops: 200, memory: 900 GB/s, copy: 25 GB/s}
