extends: substitution
message: "Write '%s', not '%s'."
level: error
swap:
  Gbps|Gbit/s: Gb/s
  Infiniband: InfiniBand
  Nvidia: NVIDIA
  PCI-E|PCI-e|PCIE: PCIe
  ROCE|RoCe: RoCE
  Superbench: SuperBench
  Wiretwin|WireTwin: wiretwin
