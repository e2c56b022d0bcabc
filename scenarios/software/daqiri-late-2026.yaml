version: 1
base: daqiri
description: >
  NVIDIA DAQIRI as of its DGX Spark report of late 2026, whose commit is not known. Its sockets
  receive faster than those of the earlier `daqiri`. That they save a copy is our inference.

tcp:
  read_copy: {value: 100 Gb/s, origin: estimated, source: one copy where the earlier version had two}

udp:
  read_copy: {value: 100 Gb/s, origin: tuned, source: as for TCP; it takes 25 Gb/s of 8000 B datagrams without loss}
