# Two flows share the cable between the switches.
version: 1
flows:
  - {from: 5, to: 1}
  - {from: 6, to: 2}
  - {from: 3, to: 4}
