# Holds each host to the model's figure: wiretwin diagnose pairs.csv --rules fleet.yaml
superbench:
  rules:
    slow_host:
      function: variance
      criteria: 'lambda x: x < -0.10'
      categories: Network
      metrics:
        - roce/gbps
    lossy_host:
      function: value
      criteria: 'lambda x: x > 0'
      categories: Loss
      metrics:
        - roce/(retries|rnr_retries|loss_pct)
