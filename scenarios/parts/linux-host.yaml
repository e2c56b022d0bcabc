version: 1
description: What every host has unless another part says otherwise, and the model's usual errors

cpu:
  slow_cores: {value: 0, origin: spec}
  slow_speed: {value: 0.55, origin: estimated, source: a slower clock and a narrower core}
  cluster_crossing: {value: 50 ns, origin: tuned, source: DAQIRI says that it about halves a Spark's small-packet rate}
  wake_latency: {value: 5 us, origin: estimated, source: none}
  sleep_overshoot: {value: 60 us, origin: estimated, source: Linux's timer slack of 50 us and leaving an idle state}
  sleep_jitter: {value: 25 us, origin: estimated, source: half of Linux's timer slack}
  copy_contention: {value: 200 Gb/s, origin: tuned, source: suits DAQIRI's socket pairs on a Spark}

pcie:
  rails: {value: 1, origin: spec}
  max_payload: {value: 256 B, origin: estimated, source: the commonest}
  max_read_request: {value: 4096 B, origin: estimated, source: as DAQIRI sets it}
  doorbell_latency: {value: 200 ns, origin: estimated, source: one crossing of PCIe}
  read_latency: {value: 550 ns, origin: estimated, source: Neugebauer et al. at SIGCOMM 2018 give 400 to 1000 ns}
  write_latency: {value: 200 ns, origin: estimated, source: one crossing of PCIe}
  read_spread: {value: 1200 ns, origin: tuned, source: suits a Spark's latency from 8 to 128 KiB}
  cold_page_stall: {value: 20 ns, origin: tuned, source: suits DPDK through one rail of a Spark}

node:
  gpus: {value: 1, origin: spec}
  nvlink: {value: 240 GB/s, origin: estimated, source: unused with one GPU}
  nvlink_latency: {value: 700 ns, origin: estimated, source: NCCL takes a hop to last 600 ns}
  port_only: {value: false, origin: spec}
  switch_reduces: {value: false, origin: spec}

error:
  collectives: {value: 15 %, origin: estimated, source: none}
  link: {value: 1.5 %, origin: tuned, source: published cells lie 1 to 3% below the wire}
  polled: {value: 5 %, origin: estimated, source: none}
  sockets: {value: 15 %, origin: tuned, source: the scatter of DAQIRI's socket cells}
  stalls: {value: 70 %, origin: tuned, source: the model's errors on DAQIRI's stalled cells}
  latency: {value: 20 %, origin: estimated, source: none}
  rails: {value: 14 %, origin: tuned, source: owners of Sparks reach 66 to 98% of the wire on two rails}
  compute: {value: 15 %, origin: tuned, source: GPU work cost an x86 server 28% of its rate where the model gave none}
