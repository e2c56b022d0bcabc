# What is known of the machine before any fit.
version: 1
base: none
description: NVIDIA DGX Spark (GB10), with a ConnectX-7 on two PCIe links
parts: [connectx-7, ethernet-switch, gb10]

nic:
  link: {value: 200 Gb/s, origin: spec}
  duplex_time: {value: 24 ns, origin: tuned, source: NCCL on both rails stops short of the wire at MTU 1500}

error:
  latency: {value: 6 %, origin: tuned, source: owners' small writes through a switch take 2.1 to 2.4 us}

software:
  nccl:
    collective:
      launch_cost: {value: 9 us, origin: tuned, source: &two suits two Sparks}
      exchange_cost: {value: 8 us, origin: tuned, source: *two}
      proxy_latency: {value: 5 us, origin: tuned, source: *two}
    llm:
      arithmetic_share: {value: 0.7, origin: tuned, source: suits vLLM's prefill on four Sparks}
