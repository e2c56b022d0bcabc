version: 1
flows:
  - {from: all, to: all, sizes: web_search.csv, load: 0.3}
