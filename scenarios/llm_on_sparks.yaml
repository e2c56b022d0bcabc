# Will another Spark make my model faster? Llama 3.3 70B in FP8: decoding one sequence, and a prompt of 4,096 tokens.
version: 1
platform: dgx-spark
software: nccl
llm_layers: 80
llm_hidden: 8192
llm_parameters: 70.6e9
llm_precision: fp8
rails: 2
llm_tokens: [1, 4096]
cells:
  - ranks: 1
  - ranks: [2, 4]
    llm_parallel: [tensor, pipeline]
