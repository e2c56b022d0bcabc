# What is known of the machine before any fit.
version: 1
base: none
description: An HGX or DGX H100, with eight GPUs on NVSwitch and a 400 Gb/s InfiniBand port for each
parts: [connectx-7, infiniband, x86-server, h100]

cpu:
  clusters: {value: 2, origin: spec, source: its sockets}
  fast_cores: {value: 56, origin: estimated, source: a DGX H100's}

node:
  gpus: {value: 8, origin: spec}
  nvlink: {value: 370 GB/s, origin: estimated, source: 450 GB/s less its packets' headers as NCCL counts them}
  nvlink_latency: {value: 450 ns, origin: tuned, source: suits NCCL's small collectives}
  switch_reduces: {value: true, origin: spec}
