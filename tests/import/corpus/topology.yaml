# Two racks, joined by two cables. One host's cable has come up at 25 Gb/s.
version: 1
hosts: [a1, a2, b1, b2]
switches: [rack-a, rack-b]
cables:
  - [a1, rack-a]
  - [a2, rack-a]
  - [b1, rack-b]
  - {from: b2, to: rack-b, gbps: 25}
  - [rack-a, rack-b]
  - [rack-a, rack-b]
