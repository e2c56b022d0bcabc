# The six Sparks of two_switches.yaml. The source of its trials does not say which switch has 3 and 4.
version: 1
hosts: [spark1, spark2, spark3, spark4, spark5, spark6]
switches: [near, far]
cables:
  - [spark1, near]
  - [spark2, near]
  - [spark3, near]
  - [spark4, near]
  - [spark5, far]
  - [spark6, far]
  - [near, far]
