version: 1
description: An HGX or DGX H200, which is an HGX H100 with more and faster memory. Nothing has been fitted to it.
base: hgx-h100

gpu:
  memory: {value: 4320 GB/s, origin: estimated, source: nine tenths of its peak of 4800}
  capacity: {value: 141 GB, origin: spec}
