version: 1
description: >
  An x86 server with a ConnectX-6 on sixteen PCIe 4 lanes, and an A100. Nothing has been fitted to it.
parts: [connectx-6, ethernet-switch, x86-server, a100]
