"""A model's report: one HTML page that needs nothing else and runs no script."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from wec.data.values import counted, encodable
from wec.evaluation.notes import overlap_notes
from wec.model.model import Model
from wec.model.release import __version__
from wec.report import charts
from wec.report.advice import advice, warnings
from wec.report.facts import Facts, interval
from wec.report.mistakes import Mistake
from wec.store.atomic import atomic_write

_PAGES = Environment(
    loader=PackageLoader("wec.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_PAGES.filters |= {"percent": "{:.1%}".format, "thousands": "{:,}".format}


def report_template() -> Template:
    return _PAGES.get_template("report.html")


def write_report(
    model: Model,
    uri: str,
    test: dict[str, Any] | None = None,
    examples: Sequence[Mistake] = (),
    name: str = "",
    day: date | None = None,
) -> None:
    """`test` is what `evaluate` gave. No text is quoted but the `examples`."""
    facts = Facts(model, test)
    page = report_template().render(
        name=name or "Unnamed model",
        day=day,
        facts=facts,
        scores=facts.scores,
        test=facts.test,
        overlap=overlap_notes(test) if test else [],
        examples=examples,
        advice=advice(facts),
        warnings=warnings(facts),
        interval=interval,
        counted=counted,
        charts=charts,
        version=__version__,
    )
    with atomic_write(uri) as file:
        file.write(encodable(page).encode())
