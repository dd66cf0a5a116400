"""Arguments and flags that several commands share."""

from functools import partial
from typing import Annotated, Any

from typer import Argument, Option

from wec.settings.presets import PRESETS


def _flag(group: str, metavar: str | None, help: str, *names: str, **options: Any) -> Any:
    return Option(*names, metavar=metavar, help=help, rich_help_panel=group, **options)


# The groups that --help shows.
reading = partial(_flag, "Reading the data")
method = partial(_flag, "The method")
output = partial(_flag, "Results")
rule = partial(_flag, "The decision rule")
place = partial(_flag, "Where it runs")

Model = Annotated[
    str, Argument(metavar="MODEL", help="The model is a file, a NAME or a NAME@VERSION.")
]
READ_LABELLED = "Read labelled texts from these files, folders or globs."
LabelledData = Annotated[list[str] | None, Argument(help=READ_LABELLED)]
Config = Annotated[
    str | None,
    Option(metavar="RUN.yaml", help="Read the settings from this run file. Flags override it."),
]

Test = Annotated[
    list[str] | None, reading("FILE", "Score the model on this labelled file. You may repeat it.")
]
Text = Annotated[
    list[str] | None,
    reading(
        "COL", "Read texts from this column, by name or position. You may repeat it.", "--text"
    ),
]
Label = Annotated[str | None, reading("COL", "Read labels from this column.", "--label")]
Id = Annotated[
    str | None, reading("COL", "Keep only the last row of each id in this column.", "--id")
]
Group = Annotated[
    str | None, reading("COL", "Keep rows with the same value in this column in one fold.")
]
Time = Annotated[
    str | None, reading("COL", "Order the rows by this column, and score only the newest ones.")
]
Weight = Annotated[
    str | None, reading("COL", "Count each row as much as this column says. A 0 leaves it out.")
]
LabelMap = Annotated[
    str | None, reading("FILE", "Rename, merge or retire classes as this table says.")
]
Encoding = Annotated[str | None, reading("NAME", "Read files in this encoding, such as cp1252.")]

Preset = Annotated[
    str | None, method("NAME", f"Choose one of {', '.join(PRESETS)}. The default is fast.")
]
Members = Annotated[
    str | None,
    method("LIST", "Use these members in place of the preset's, such as svm:tfidf,nb:tf."),
]
Folds = Annotated[int | None, method("N", "Use N folds in place of the preset's number.")]
Seed = Annotated[int | None, method("N", "Seed all random choices. The default is 0.")]
Metric = Annotated[
    str | None, method("NAME", "Optimise accuracy (the default), macro_f1 or balanced_accuracy.")
]
ClassWeight = Annotated[
    list[str] | None,
    method(
        "CLASS=WEIGHT",
        "Count a class's rows this much, such as security=5. You may repeat it, or give balanced.",
    ),
]
Other = Annotated[
    str | None,
    method("LABEL", 'Name the class that means "none of these". Unfamiliar texts get it too.'),
]
TimeLimit = Annotated[
    str | None, method("TIME", "Skip members that would not finish in this time, such as 10m.")
]

MinPrecision = Annotated[
    float | None,
    rule("SHARE", "Abstain so that the labelled rows together reach this precision, such as 0.98."),
]
MinClassPrecision = Annotated[
    list[str] | None,
    rule(
        "[CLASS=]SHARE",
        "Abstain so that this class, or else every class, reaches this precision. "
        "You may repeat it.",
    ),
]
MinRecall = Annotated[
    list[str] | None,
    rule("CLASS=SHARE", "Find this share of a class, such as security=0.95. You may repeat it."),
]
MinConfidence = Annotated[
    float | None, rule("SHARE", "Give no label where the confidence is below this.")
]
SavedRule = Annotated[
    bool, output(None, "Apply the decision rule that was saved with the model. Flags override it.")
]

OUT = "--out", "-o"
WRITE_TABLE = "Write to this .csv, .tsv, .jsonl, .json, .parquet or .xlsx file."
EscapeFormulas = Annotated[
    bool, output(None, "In CSV, put ' before text that a spreadsheet would run as a formula.")
]
Scores = Annotated[
    bool, output(None, "Add the familiarity and every class's probability.", "--scores")
]
Json = Annotated[bool, output(None, "Print the result as one JSON object.", "--json")]

Store = Annotated[
    str | None, place("URI", "Use this store. The default is WEC_STORE, or else .wec.", "--store")
]
Cluster = Annotated[
    str | None,
    place("ADDRESS", "Use this Dask scheduler. The default is WEC_CLUSTER, or else this machine."),
]
Port = Annotated[
    int,
    place(
        "N", "Run the local server on this port, or on a free one if it is taken.", min=0, max=65535
    ),
]
