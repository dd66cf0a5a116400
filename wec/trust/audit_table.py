"""An audit as rows that point into the user's files."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from wec.data.output import Batch
from wec.prediction.confidence import rounded
from wec.trust.audit import NO_SUGGESTION, Audit

COLUMNS = ["row", "label", "suggested", "score", "conflict", "text"]


def audit_table(
    found: Audit,
    corpus: dict[str, Any],  # `texts`, `classes` and `files`
    arrays: dict[str, np.ndarray],  # `labels`, `file_of_row` and `row_numbers`
    everything: bool,
) -> tuple[Sequence[str], Batch]:
    """The columns and the rows. The file is named only if there are several."""
    classes, files, labels = corpus["classes"], corpus["files"], arrays["labels"]
    scores = rounded(found.scores)
    rows = []
    for row in found.ranked(labels, everything).tolist():
        is_judged = found.suggested[row] != NO_SUGGESTION
        rows.append(
            {
                "file": files[arrays["file_of_row"][row]],
                "row": int(arrays["row_numbers"][row]),
                "label": classes[labels[row]],
                "suggested": classes[found.suggested[row]] if is_judged else None,
                "score": float(scores[row]) if is_judged else None,
                "conflict": int(found.conflicts[row]) or None,
                "text": corpus["texts"][row],
            }
        )
    return ["file", *COLUMNS] if files[1:] else COLUMNS, rows
