# One of the paper's five sets. It has no schedule: `prefect deployment run train/agnews`.
name: agnews
data: ../data/agnews/train.csv.gz
test: ../data/agnews/test.csv.gz
text: text
label: label
preset: paper
