# One of the paper's five sets. It has no schedule: `prefect deployment run train/deception`.
name: deception
data: ../data/deception/all.csv.gz
text: text
label: label
group: hotel
preset: paper
