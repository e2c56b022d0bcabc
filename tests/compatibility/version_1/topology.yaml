version: 1
hosts: [a, b, c]
switches: [left, right]
cables:
  - [a, left]
  - [b, left]
  - {from: c, to: right, gbps: 25}
  - {from: left, to: right}
