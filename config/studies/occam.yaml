# occam against Optuna's TPE on all 15 tables. It was developed on the first seven alone, with seeds 100 to 199.
name: occam
seeds: 20
baseline: occam
problems:
  - hpobench/segment
  - hpobench/australian
  - hpobench/car
  - hpobench/kc1
  - hpolib/naval_propulsion
  - hpolib/protein_structure
  - nasbench201/cifar10
  - hpobench/blood_transfusion
  - hpobench/credit_g
  - hpobench/phoneme
  - hpobench/vehicle
  - hpolib/parkinsons_telemonitoring
  - hpolib/slice_localization
  - nasbench201/cifar100
  - nasbench201/imagenet
methods: [occam, optuna-tpe]
