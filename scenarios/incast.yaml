# Sixteen Sparks send to one through a switch, with and without PFC and ECN.
version: 1
platform: dgx-spark
transport: roce
payload_bytes: 64KiB
hosts: 17
pattern: incast
pfc: [true, false]
ecn: [true, false]
