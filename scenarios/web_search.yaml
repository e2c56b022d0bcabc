# About 10,000 flows come by chance, and fill 30% of the cables of 128 Sparks on a fat tree.
version: 1
platform: dgx-spark
hosts: 128
topology: fat-tree
link_gbps: 100
traffic: traffic/web_search.yaml
transport: [roce, tcp]
duration_s: 0.036
