"""A model and a decision rule, applied to texts or to files."""

from collections.abc import Sequence
from functools import cached_property, partial

from wec.data.options import Reading
from wec.model.model import Model
from wec.prediction.abstention import Coverage
from wec.prediction.rows import label_rows
from wec.prediction.rule import LIKELIEST, NOTE_COLUMN, DecisionRule, Predictions
from wec.prediction.vocabulary import Vocabulary


class Labeller:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.vocabulary = Vocabulary(model)

    def rule(self, min_precision: float | None = None, top_k: int = 1) -> DecisionRule:
        """The rule that reaches this precision on the model's held-out rows."""
        cutoff = None if min_precision is None else self._coverage.require(min_precision)
        return DecisionRule(cutoff, top_k)

    def label(
        self, texts: Sequence[str], rule: DecisionRule = LIKELIEST, threads: int | None = None
    ) -> Predictions:
        probabilities = self.model.probabilities(texts, threads)
        return rule.decide(probabilities, self.model.classes, self.vocabulary.notes(texts))

    def label_files(
        self,
        sources: Sequence[str],
        output: str | None,
        reading: Reading,
        rule: DecisionRule = LIKELIEST,
        escape_formulas: bool = True,
        protected: Sequence[str] = (),
    ) -> list[str]:
        """Write the files' rows again, with their labels. Returns notes for the user."""
        model = self.model

        def without_notes(texts: list[str]) -> Predictions:
            table = rule.decide(model.probabilities(texts), model.classes, [])
            del table[NOTE_COLUMN]
            return table

        return label_rows(
            sources,
            output,
            partial(self.label, rule=rule) if rule.cutoff else without_notes,
            reading,
            model.columns,
            escape_formulas=escape_formulas,
            protected=protected,
            # Unless the rule abstains, the notes get a column only if some text needs one.
            remarks=None if rule.cutoff else self.vocabulary.notes,
            examples={"prediction": model.classes[0]},
        )

    @cached_property
    def _coverage(self) -> Coverage:
        return Coverage(self.model.training["scores"])
