version: 1
base: priors/hgx-h100
