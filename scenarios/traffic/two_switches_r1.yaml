# Each flow stays on one switch.
version: 1
flows:
  - {from: 1, to: 2}
  - {from: 3, to: 4}
  - {from: 5, to: 6}
