# Eight FPGA digitisers each send a pulse of 100 us in every millisecond, through a switch to one
# Spark, whose GPU takes an FFT. Their mean is 64 Gb/s, but all at once they send 640.
version: 1
platform: dgx-spark
sender_platform: fpga
hosts: 9
pattern: incast
sender_link_gbps: 100
link_gbps: 200
pfc: false
transport: dpdk
payload_bytes: 8000
target_gbps: 640
burst_us: 100
burst_period_us: 1000
burst_phase: [together, staggered]
workload: fft
workload_batch: 256
workload_timeout_us: 200
duration_s: 1
