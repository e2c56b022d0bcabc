version: 1
description: >
  Any machine that wiretwin does not know. It has an ordinary server's values, and NICs so fast that
  few figures are impossible. Predictions on it hold where the link is the limit, and are rough elsewhere.
parts: [connectx-7, ethernet-switch, x86-server, rtx-pro-6000]

pcie:
  rails: {value: 2, origin: estimated, source: none}
  gen: {value: 5, origin: estimated, source: none}
  lanes: {value: 16, origin: estimated, source: none}

nic:
  link: {value: 400 Gb/s, origin: estimated, source: none}
