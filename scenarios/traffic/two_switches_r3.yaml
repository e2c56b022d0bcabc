# Two flows cross that cable in opposite directions.
version: 1
flows:
  - {from: 5, to: 1}
  - {from: 2, to: 6}
  - {from: 3, to: 4}
