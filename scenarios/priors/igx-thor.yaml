# What is known of the machine before any fit.
version: 1
base: none
description: NVIDIA IGX Thor, with a ConnectX-7 and an RTX PRO 6000 Max-Q
parts: [connectx-7, ethernet-switch, thor, rtx-pro-6000-max-q]

nic:
  link: {value: 200 Gb/s, origin: spec}

gpu:
  copy: {value: 25 GB/s, origin: estimated, source: eight PCIe 5 lanes}
