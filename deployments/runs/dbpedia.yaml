# One of the paper's five sets. It has no schedule: `prefect deployment run train/dbpedia`.
name: dbpedia
data: ../data/dbpedia/train.csv.gz
test: ../data/dbpedia/test.csv.gz
text: text
label: label
preset: paper
