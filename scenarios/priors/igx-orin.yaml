# What is known of the machine before any fit. //scenarios:fit_igx_orin starts from here.
# All that is left out is the DGX Spark's, as an estimate.
version: 1
description: NVIDIA IGX Orin, with a ConnectX-7 and an RTX 6000 Ada on one PCIe switch

cpu:
  clusters: {value: 3, origin: spec, source: Orin}
  fast_cores: {value: 4, origin: spec, source: Cortex-A78AE at 1.97 GHz}
  slow_cores: {value: 0, origin: spec}
  fast_speed: {value: 0.4, origin: estimated, source: half the clock and a narrower core}

pcie:
  rails: {value: 1, origin: spec}
  gen: {value: 5, origin: spec, source: DAQIRI's report}
  lanes: {value: 8, origin: estimated, source: not stated; four would not carry the measured rates}
  max_payload: {value: 128 B, origin: spec, source: DAQIRI's report}

nic:
  link: {value: 100 Gb/s, origin: estimated, source: inferred from DAQIRI's rates}
  interrupt_cores: {value: 1, origin: spec, source: DAQIRI found all receive softirqs on core 0}

gpu:
  sms: {value: 142, origin: spec, source: RTX 6000 Ada}
  fp32_tflops: {value: 30, origin: estimated, source: a third of its peak as on the Spark}
  fp16_tflops: {value: 200, origin: estimated}
  memory: {value: 840 GB/s, origin: estimated, source: seven eighths of its peak of 960}
  integrated: {value: false, origin: spec}
  gpudirect: {value: true, origin: spec, source: DAQIRI's report}
  copy: {value: 12 GB/s, origin: estimated, source: eight PCIe 4 lanes between the switch and the CPU}

software:
  daqiri:
    dpdk:
      send_cost: {value: 25 ns, origin: estimated, source: a second receive queue gains nothing so the sender is the limit}
      consume_cost: {value: 22 ns, origin: estimated, source: one worker keeps up with that sender}
    roce:
      rx_depth: {value: 128, origin: spec, source: DAQIRI's report}
    tcp:
      softirq_packet_cost: {value: 1400 ns, origin: estimated, source: four pairs carry no more than one so the softirqs' core is full}
    udp:
      softirq_packet_cost: {value: 1400 ns, origin: estimated, source: as for TCP}
