version: 1
description: One socket of an ordinary x86 server
parts: [linux-host]

cpu:
  clusters: {value: 1, origin: estimated, source: none}
  fast_cores: {value: 32, origin: estimated, source: none}
  fast_speed: {value: 0.8, origin: estimated, source: a server's core at about 3 GHz}
  copy_contention: {value: 600 Gb/s, origin: estimated, source: none}
  maker: {value: intel, origin: estimated, source: none}

pcie:
  max_payload: {value: 512 B, origin: estimated, source: the most that a ConnectX takes and that recent servers allow}
  cold_page_stall: {value: 2 ns, origin: estimated, source: servers seldom translate a NIC's addresses page by page}
  packet_time: {value: 18 ns, origin: tuned, source: an EPYC 9555 takes 55 million packets a second on two queues}

nic:
  interrupt_cores: {value: 32, origin: estimated, source: a receive queue on each core}

software:
  perftest:
    roce:
      doorbell_cost: {value: 190 ns, origin: tuned, source: one thread posts 3 to 5 million requests a second on three servers}
