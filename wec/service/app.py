"""The routes."""

from importlib.resources import files
from typing import Any

from fastapi import FastAPI, Request, Response, Security
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer

from wec.data.values import encodable
from wec.errors import InputError
from wec.model.release import __version__
from wec.prediction.abstention import Coverage, Cutoff
from wec.prediction.promises import saved_options
from wec.prediction.rule import FAMILIARITY_COLUMN, NOTE_COLUMN, PROBABILITY_PREFIX, Predictions
from wec.service import schemas
from wec.service.guard import Guard
from wec.service.watcher import Watcher
from wec.trust import explanation

_PAGE = {
    "/": ("page.html", "text/html"),
    "/page.js": ("page.js", "text/javascript"),
    "/page.css": ("page.css", "text/css"),
}
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


def create_app(watcher: Watcher, token: str | None, max_bytes: int) -> FastAPI:
    # No Swagger page, as it loads its scripts from elsewhere.
    app = FastAPI(title="wec", version=__version__, docs_url=None, redoc_url=None)
    app.add_middleware(Guard, token=token, max_bytes=max_bytes)
    app.add_exception_handler(RequestValidationError, _refuse)
    app.add_exception_handler(InputError, _refuse)
    guarded: dict[str, Any] = {
        "responses": {status: {"model": schemas.Fault} for status in (401, 403, 413, 422)},
        # Guard checks the token. This puts it in the OpenAPI document.
        "dependencies": [Security(HTTPBearer(auto_error=False))] if token else [],
    }

    @app.post("/predict", response_model=schemas.OneAnswer | schemas.BatchAnswer, **guarded)
    def predict(request: schemas.PredictRequest) -> Response:
        """Label one text, or a batch."""
        loaded = watcher.current
        labeller = loaded.labeller
        rule = labeller.rule(request, request.top_k, request.scores, request.saved_rule)
        texts = request.texts or [] if request.text is None else [request.text]
        rows = _rows(labeller.label(texts, rule))
        answer = {"predictions": rows} if request.text is None else rows[0]
        if rule.cutoff:
            answer |= {"abstention": _abstention(rule.cutoff, labeller.model.class_names)}
        return JSONResponse(answer | {"model": loaded.fingerprint})

    @app.post("/explain", **guarded)
    def explain(request: schemas.ExplainRequest) -> explanation.Explanation:
        """Each member's vote on a text, and the words for and against its label."""
        return explanation.explain(watcher.current.labeller, request.text, request.top)

    @app.get("/model", **guarded)
    def model() -> schemas.ModelInformation:
        """The model being served."""
        loaded = watcher.current
        model = loaded.labeller.model
        scores = model.training["scores"]
        return schemas.ModelInformation(
            reference=watcher.reference,
            version=loaded.version,
            model=loaded.fingerprint,
            loaded_at=loaded.loaded_at,
            preset=model.training["settings"]["preset"],
            classes=model.classes,
            members=list(model.members),
            held_out={name: scores[name] for name in ("rows", "accuracy", "macro_f1")},
            best_precision=Coverage(scores).best_precision(),
            rule=saved_options(model).rule_options,
        )

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers once a model is loaded."""
        return {"status": "ok"}

    for path, (name, media_type) in _PAGE.items():
        page = files("wec.service").joinpath(name).read_bytes()
        _add_file(app, path, page, media_type)
    return app


def _add_file(app: FastAPI, path: str, content: bytes, media_type: str) -> None:
    @app.get(path, include_in_schema=False)
    async def file() -> Response:
        return Response(content, headers=_PAGE_HEADERS, media_type=media_type)


def _rows(table: Predictions) -> list[dict[str, Any]]:
    guesses = table.get("prediction_1", table["prediction"])
    ranks = [(guesses, table["confidence"])]
    while (suffix := f"_{len(ranks) + 1}") and f"prediction{suffix}" in table:
        ranks.append((table[f"prediction{suffix}"], table[f"confidence{suffix}"]))
    columns = zip(table["prediction"], table["confidence"], table[NOTE_COLUMN], strict=True)
    rows = [{"prediction": p, "confidence": c, "note": note} for p, c, note in columns]
    if ranks[1:]:
        for at, row in enumerate(rows):
            row["top"] = [{"label": labels[at], "confidence": own[at]} for labels, own in ranks]
    for name, values in table.items():
        if name == FAMILIARITY_COLUMN:
            for row, value in zip(rows, values, strict=True):
                row[name] = value
        elif name.startswith(PROBABILITY_PREFIX):
            for row, value in zip(rows, values, strict=True):
                row.setdefault("probabilities", {})[name.removeprefix(PROBABILITY_PREFIX)] = value
    return rows


def _abstention(cutoff: Cutoff, classes: list[str]) -> dict[str, Any]:
    by_class = list(zip(classes, cutoff.labelled, cutoff.right, cutoff.sizes, strict=True))
    return {
        "threshold": cutoff.threshold,
        "expected_coverage": round(cutoff.coverage, 4),
        "class_precision": {name: round(right / n, 4) for name, n, right, _ in by_class if n},
        "class_recall": {name: round(right / n, 4) for name, _, right, n in by_class if n},
    }


async def _refuse(request: Request, error: Exception) -> Response:
    """One line on the first fault. FastAPI's own answer would repeat the whole input."""
    detail = str(error)
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        if fault["type"] == "value_error":
            detail = f"{str(fault['ctx']['error']).removesuffix('.')}."
        elif fault["type"] == "json_invalid" or len(fault["loc"]) == 1:
            detail = 'Send a JSON object such as {"text": "..."}, as application/json.'
        else:
            detail = f"{'.'.join(map(str, fault['loc'][1:]))[:80]}: {fault['msg']}."
    return JSONResponse({"detail": encodable(detail)}, 422)
