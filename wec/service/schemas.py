"""The bodies of requests and responses."""

from datetime import datetime
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from wec.data import limits
from wec.settings.rule import RuleOptions
from wec.target.target import Label

MAX_TEXTS = 1000
MAX_TOP_K = 100

Text = Annotated[str, Field(max_length=limits.MAX_TEXT_CHARACTERS)]
Fingerprint = Annotated[str, Field(description="The fingerprint of the model that answered.")]


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class PredictRequest(_Request, RuleOptions):
    """Either `text` or `texts`."""

    text: Text | None = None
    texts: list[Text] | None = Field(None, max_length=MAX_TEXTS)
    saved_rule: bool = Field(
        True, description="Apply the model's saved rule. The other fields override it."
    )
    scores: bool = Field(False, description="Give the familiarity and every class's probability.")
    top_k: int = Field(1, ge=1, le=MAX_TOP_K, description="Give this many classes in `top`.")

    @model_validator(mode="after")
    def _one_or_many(self) -> Self:
        if (self.text is None) == (self.texts is None):
            raise ValueError("Give either `text` or `texts`")
        return self


class ExplainRequest(_Request):
    text: Text
    top: int = Field(10, ge=1, description="The most words to give on each side.")


class Candidate(BaseModel):
    label: Label
    confidence: float


class Prediction(BaseModel):
    prediction: Label | None = Field(description="Null where the model abstains.")
    confidence: float
    note: str | None = Field(
        description="`empty text`, `no known words`, `unfamiliar`, `low confidence` or "
        "`given for recall`."
    )
    top: list[Candidate] | None = Field(None, description="With `top_k`: the likeliest first.")
    familiarity: float | None = Field(None, description="With `scores`. Below 0.5 is unfamiliar.")
    probabilities: dict[str, float] | None = Field(None, description="With `scores`.")


class Abstention(BaseModel):
    threshold: float = Field(description="The lowest of the classes' thresholds.")
    expected_coverage: float
    class_precision: dict[str, float] = Field(description="On the held-out rows.")
    class_recall: dict[str, float] = Field(description="On the held-out rows.")


class Answer(BaseModel):
    model: Fingerprint
    abstention: Abstention | None = Field(None, description="With a minimum precision or recall.")


class OneAnswer(Answer, Prediction):
    pass


class BatchAnswer(Answer):
    predictions: list[Prediction]


class ModelInformation(BaseModel):
    reference: str
    version: str = Field(description="NAME@VERSION, or the path of a model file.")
    model: Fingerprint
    loaded_at: datetime
    preset: str
    classes: list[Label]
    members: list[str]
    held_out: dict[str, int | float] = Field(description="Rows and scores.")
    best_precision: float = Field(description="The highest `min_precision` that can be reached.")
    rule: dict[str, float | dict[str, float]] = Field(description="The saved decision rule.")


class Fault(BaseModel):
    detail: str
