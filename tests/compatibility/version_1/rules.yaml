version: v0.6
inventory: {{ from_a_template }}
unused: {<<: }
superbench:
  rules:
    Slow-Copy: &copy
      function: variance
      criteria: lambda x: x < -0.05  # Bare, with a colon.
      categories: Copy
      store: yes
      metrics: [copy/rate, '']
    failed:
      <<: *copy
      function: value
      store: off
