# A step on four Sparks: four buckets of gradients, each computed for 5 ms and then summed.
version: 1
software: nccl
rails: 2
collective: all_reduce
ranks: 4
payload_bytes: 256MiB
workload_buffers: 4
workload_us: 5000
overlap: [false, true]
