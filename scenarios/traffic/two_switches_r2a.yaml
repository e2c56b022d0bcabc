# One flow crosses the cable between the switches.
version: 1
flows:
  - {from: 5, to: 1}
