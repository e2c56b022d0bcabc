# What is known of the machine before any fit.
version: 1
base: none
description: Azure NDv4, with eight A100s on NVSwitch and a 200 Gb/s InfiniBand port for each
parts: [connectx-6, infiniband, x86-server, a100]

cpu:
  clusters: {value: 4, origin: estimated, source: its NUMA nodes}
  fast_cores: {value: 24, origin: spec, source: 96 EPYC 7V12 cores}
  fast_speed: {value: 0.6, origin: estimated, source: none}
  maker: {value: amd, origin: spec}

node:
  gpus: {value: 8, origin: spec}
  nvlink: {value: 240 GB/s, origin: estimated, source: 300 GB/s less its packets' headers}
