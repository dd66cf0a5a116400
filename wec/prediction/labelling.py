"""A model and a decision rule, applied to texts or to files."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from wec.data.options import Reading
from wec.model.model import Model
from wec.prediction.promises import find_rule, saved_options
from wec.prediction.rows import label_rows
from wec.prediction.rule import LIKELIEST, NOTE_COLUMN, DecisionRule, Predictions
from wec.prediction.vocabulary import Vocabulary
from wec.settings.rule import RuleOptions


class Labeller:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.vocabulary = Vocabulary(model)
        # A server is asked for the same few rules again and again.
        self._find_rule = lru_cache(16)(
            lambda own: find_rule(model, RuleOptions.of(json.loads(own)))
        )

    def rule(
        self,
        asked: RuleOptions | None = None,
        top_k: int = 1,
        scores: bool = False,
        saved_rule: bool = True,
    ) -> DecisionRule:
        """The model's saved rule. Each option that is `asked` takes the place of the saved one."""
        options = saved_options(self.model).rule_options if saved_rule else {}
        options |= asked.rule_options if asked else {}
        rule = self._find_rule(json.dumps(options))
        return replace(rule, top_k=top_k, scores=scores)

    def label(
        self, texts: Sequence[str], rule: DecisionRule = LIKELIEST, threads: int | None = None
    ) -> Predictions:
        return self.decide(texts, *self.model.assess(texts, threads), rule)

    def decide(
        self,
        texts: Sequence[str],
        probabilities: np.ndarray,
        familiarity: np.ndarray | None,
        rule: DecisionRule,
    ) -> Predictions:
        notes = self.vocabulary.notes(texts)
        return rule.decide(probabilities, self.model.classes, notes, familiarity)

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

        # A batch is asked for its notes and for its labels apart, and the first one twice.
        label = lru_cache(3)(partial(self.label, rule=rule))

        def without_notes(texts: list[str]) -> Predictions:
            return {name: own for name, own in label(tuple(texts)).items() if name != NOTE_COLUMN}

        def notes(texts: list[str]) -> list[str | None]:
            if model.familiarity:
                return label(tuple(texts))[NOTE_COLUMN]
            return self.vocabulary.notes(texts)

        return label_rows(
            sources,
            output,
            without_notes if rule.gives_likeliest else partial(self.label, rule=rule),
            reading,
            model.columns,
            escape_formulas=escape_formulas,
            protected=protected,
            # Under the plain rule, the notes get a column only if some text needs one.
            remarks=notes if rule.gives_likeliest else None,
            examples={"prediction": model.classes[0]},
        )
