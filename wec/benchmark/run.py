"""The settings of one benchmark."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from wec.benchmark import published
from wec.benchmark.sets import DataSet, find_sets
from wec.data.options import Reading
from wec.data.output_checks import check_output, input_files
from wec.ensemble.members import Member
from wec.errors import InputError
from wec.settings.method import Settings, split_at_commas
from wec.settings.run import Places, Several
from wec.training.planning import plan_members

_RESULTS = ("table-*.csv", "t-test.csv", "figure-*.png", "report.md")
_COMMAS = BeforeValidator(split_at_commas)
Names = Annotated[tuple[str, ...], _COMMAS]
Sizes = Annotated[tuple[Annotated[int, Field(ge=1, lt=10**9)], ...], _COMMAS]
Rates = Annotated[tuple[Annotated[float, Field(gt=0, le=1)], ...], _COMMAS]


class BenchmarkRun(Places):
    paper: Literal["wec", "bagging-rs"] = Field(description="Whose experiment to run.")
    data: str | None = Field(None, description="The folder of the data sets.")
    sets: Names = Field((), description="Their names. Default: the paper's, or else all.")
    fetch: bool = Field(False, description="Download the paper's sets that the folder lacks.")
    out: str | None = Field(None, description="Folder for the results. Default: benchmark-PAPER.")
    text: Several = Field((), description="Text columns of your own sets.")
    label: str | None = Field(None, description="Label column of your own sets.")
    members: Names = Field((), description="Members to compare, in place of the paper's.")
    preset: str | None = Field(None, description="Of the ensemble. Default: paper, or fast.")
    deep: bool = Field(False, description="wec: add BERT and ULMFiT.")
    options: dict[str, dict[str, Any]] = Field({}, description="As in train.")
    seed: int = Field(0, ge=0, lt=2**31, description="Seed of the splits and the learners.")
    splits: int = Field(4, ge=2, le=100, description="Folds of the cross-validation.")
    repeats: int = Field(5, ge=1, le=100, description="bagging-rs: cross-validations.")
    sizes: Sizes = Field(published.SIZES, min_length=1, description="bagging-rs: feature sizes.")
    rates: Rates = Field(published.RATES, min_length=1, description="bagging-rs: subspace rates.")

    @property
    def folder(self) -> Path:
        return Path(self.out or f"benchmark-{self.paper}").expanduser()

    @property
    def methods(self) -> list[Member]:
        """What `bagging-rs` tries on each feature size."""
        names = dict.fromkeys(self.members or published.METHODS)
        return [Member.named(name, self._compared.options) for name in names]

    @property
    def ensembles(self) -> dict[str, Settings]:
        """By name. The last is the one that the tables call WEC."""
        if self.paper == "bagging-rs":
            return {"WEC": Settings.of({"preset": self.preset, "seed": self.seed})}
        if self.members or self.preset:
            return {"WEC": self._compared}
        method = self._compared.method
        return {
            name: Settings.of(method | {"members": members, "options": self._options_of(members)})
            for name, members in self._configurations.items()
        }

    def check(self, run_file: str | None = None) -> list[DataSet]:
        """Checks that cost little. Returns the data sets."""
        if "://" in (self.data or "") + (self.out or ""):
            raise InputError("A benchmark's data and results are in local folders, not at a URI.")
        if self.folder.exists() and not self.folder.is_dir():
            raise InputError(f"{self.folder} is a file. Give --out a folder.")
        if self.deep and (self.paper != "wec" or self.members or self.preset):
            raise InputError("--deep adds to the members of the WEC paper. Give it alone.")
        if self.paper == "bagging-rs":
            for member in self.methods:
                if member.selected is not None:
                    raise InputError(f"Leave the @ out of {member}. --sizes sets the sizes.")
                Member.named(f"{member}@{self.sizes[0]}")
        reading = Reading(text=self.text, label=self.label)
        found = find_sets(self.paper, self.data, self.sets, reading, self.fetch)
        for data in found:
            if Path(data.train[0]).parent == self.folder.resolve():
                raise InputError(
                    f"{self.folder} holds the set {data.name!r}. Give --out a folder of its own."
                )
        inputs = [
            *input_files([at for data in found for at in (*data.train, *data.test)]),
            run_file,
        ]
        earlier = [path for pattern in _RESULTS for path in self.folder.glob(pattern)]
        for path in [self.folder / "scores.csv", *earlier]:
            check_output(str(path), inputs)
        for settings in [self._compared, *self.ensembles.values()]:
            for member in plan_members(settings)[0]:
                member.check_savable()
        return found

    @property
    def _configurations(self) -> dict[str, list[str]]:
        return published.CONFIGURATIONS | (published.DEEP_CONFIGURATION if self.deep else {})

    @property
    def _compared(self) -> Settings:
        """Settings that hold every member of the comparison, and so check the options."""
        members = list(self.members)
        if self.paper == "bagging-rs":
            members = members or list(published.METHODS)
        elif not (members or self.preset):
            members = [name for names in self._configurations.values() for name in names]
        given = {"members": members or None, "options": self.options, "seed": self.seed}
        return Settings.of({"preset": self.preset or "paper", **given})

    def _options_of(self, members: list[str]) -> dict[str, Any]:
        parts = {part for member in members for part in member.split(":")}
        return {name: own for name, own in self.options.items() if name in parts}
