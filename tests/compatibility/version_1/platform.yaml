version: 1
description: Each form that a platform of version 1 may take. The figures are made up.
base: generic
cpu:
  fast_cores: {value: 12, origin: spec, source: the data sheet}
  fast_speed: {value: 0.81, origin: fitted, uncertainty: 7.5 %, source: results.csv}
pcie:
  read_latency: 0.9 us
gpu: {integrated: true}
software:
  daqiri:
    dpdk:
      consume_cost: {value: 61 ns, origin: fitted, uncertainty: 12 %, source: results.csv}
fitted_cells:
  - software: daqiri
    transport: dpdk
    error: 4.5 %
    payload_bytes: [64, 8000]
    placement: [split]
