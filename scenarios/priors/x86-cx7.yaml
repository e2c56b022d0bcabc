# What is known of the machine before any fit.
version: 1
base: none
description: An x86 server with a ConnectX-7 on sixteen PCIe 5 lanes, and an RTX PRO 6000
parts: [connectx-7, ethernet-switch, x86-server, rtx-pro-6000]
