# Four Sparks run an all-reduce, while four others send to one of them. Try it with --flows.
version: 1
platform: dgx-spark
hosts: 8
traffic: traffic/all_reduce_beside_incast.yaml
ecn: [true, false]
duration_s: 1
