"""From one row for each annotation to one row for each text."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator

from wec.data.label_cells import class_key, labels_in
from wec.data.table import REJECTED, Row, Table
from wec.data.values import counted

type Choice = frozenset[str]  # the labels that one annotator gave a text


def settled(table: Table, column: str) -> Iterator[Row]:
    """The majority decides. A text on which the annotators are tied is left out."""
    choices: dict[Hashable, dict[Hashable, dict[str, str]]] = defaultdict(dict)
    objections: dict[Hashable, Counter[Choice]] = defaultdict(Counter)
    for row in table.rows():
        if own := row.annotation:
            cell = row.cells.get(column)
            labels = {class_key(label): label for label in labels_in(cell)}
            if own.fault == REJECTED:
                objections[own.task][frozenset(labels)] += 1
            elif labels and not own.fault:
                # A list is a whole answer, and replaces an earlier one. Single labels add up.
                earlier = {} if isinstance(cell, list) else choices[own.task].get(own.annotator, {})
                choices[own.task][own.annotator] = earlier | labels

    winners: dict[Hashable, list[str]] = {}
    decided = tied = 0
    for task, given in choices.items():
        votes = Counter(map(frozenset, given.values()))
        against = objections.get(task, Counter())
        scores = (votes - against).most_common(2)
        is_clear = bool(scores) and (len(scores) == 1 or scores[0][1] > scores[1][1])
        if is_clear:
            best = next(labels for labels in given.values() if labels.keys() == scores[0][0])
            winners[task] = list(best.values())
        decided += is_clear and (len(votes) > 1 or bool(votes & against))
        tied += not is_clear

    faults: Counter[str] = Counter()
    for row in table.rows():
        own = row.annotation
        if own is None or row.problem:
            yield row
        elif own.fault:
            faults[own.fault] += 1
        elif own.task not in choices:
            yield row  # without a label, and counted as such
        elif winner := winners.pop(own.task, None):
            yield row._replace(cells=row.cells | {column: winner})

    if faults:
        kinds = ", ".join(f"{count:,} {fault}" for fault, count in faults.most_common())
        total = counted(faults.total(), "annotation")
        table.notes.append(f"Left out {total} of {table.name}: {kinds}.")
    if shared := sum(len(given) > 1 for given in choices.values()):
        table.notes.append(
            f"Found several annotations for {counted(shared, 'text')} of {table.name}. "
            "Each text counts once."
        )
    if decided or tied:
        table.notes.append(
            f"Annotators disagree on {counted(decided + tied, 'text')} of {table.name}. Kept the "
            f"majority's label for {decided:,}, and left out {tied:,} without a majority."
        )
