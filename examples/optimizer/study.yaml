name: optimizer
seeds: 10
problems: [nasbench201/cifar10]
methods:
  - random
  - {name: mutation, use: "mutation.py:Mutation", rate: 0.4}
