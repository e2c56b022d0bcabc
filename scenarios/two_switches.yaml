# Six Sparks on two switches without PFC: four trials that Petronella measured.
# Try it with --flows. docs/accuracy.md has the measured rates and their source.
version: 1
platform: dgx-spark
software: perftest
transport: roce
roce_op: write
payload_bytes: 64KiB
link_gbps: 200
topology: topologies/two_switches.yaml
pfc: false
ecn: false
traffic:
  - traffic/two_switches_r1.yaml
  - traffic/two_switches_r2a.yaml
  - traffic/two_switches_r2b.yaml
  - traffic/two_switches_r3.yaml
duration_s: 5
