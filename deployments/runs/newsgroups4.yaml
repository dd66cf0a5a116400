# One of the paper's five sets. It has no schedule: `prefect deployment run train/newsgroups4`.
name: newsgroups4
data: ../data/newsgroups4/train.csv.gz
test: ../data/newsgroups4/test.csv.gz
text: text
label: label
preset: paper
