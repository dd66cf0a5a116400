# One of the paper's five sets. It has no schedule: `prefect deployment run train/reuters8`.
name: reuters8
data: ../data/reuters8/train.csv.gz
test: ../data/reuters8/test.csv.gz
text: text
label: label
preset: paper
