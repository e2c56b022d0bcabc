# NCCL over both rails of two Sparks on a cable, and of four on a switch.
version: 1
software: nccl
rails: 2
collective: [all_reduce, all_gather, all_to_all]
ranks: [2, 4]
payload_bytes: [4KiB, 1MiB, 256MiB]
