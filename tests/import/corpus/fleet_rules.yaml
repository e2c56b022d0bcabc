version: v0.6
superbench:
  rules:
    slow:  # Against the baseline.
      function: variance
      criteria: lambda x:x<-0.05
      categories: Copy
      metrics:
        - copy/rate:\d+
    ran:
      function: failure_check
      criteria: 'lambda x: not 0 <= x < 1'
      categories: FailedTest
      metrics: copy/return_code
    rates:
      store: true
      categories: Copy
      metrics: [copy/rate]
    uneven:
      function: multi_rules
      criteria: 'lambda label: min(label["rates"].values()) / max(label["rates"].values()) < 0.9'
      categories: Balance
