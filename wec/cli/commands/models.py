"""`wec models`."""

import json
from dataclasses import asdict
from typing import Annotated, Any

from typer import Argument, Context, Typer

from wec.cli import flags
from wec.cli.terminal import print_notes, print_table
from wec.errors import InputError, WecError
from wec.store.names import split_reference
from wec.versions.references import resolve
lazy from wec.data.output_checks import check_output
lazy from wec.model.file import read_model, write_model
lazy from wec.prediction.promises import unmet_promise
lazy from wec.store.store import Store
lazy from wec.versions.history import History, Promotion, Version, names

models = Typer(help="List, promote and roll back the versions of named models.")


@models.callback(invoke_without_command=True)
def _without_command(
    context: Context, store: flags.Store = None, as_json: flags.Json = False
) -> None:
    context.obj = store
    if context.invoked_subcommand is None:
        list_versions(context, None, store, as_json)


@models.command("list")
def list_versions(
    context: Context,
    name: Annotated[str | None, Argument(help="List only the versions of this name.")] = None,
    store: flags.Store = None,
    as_json: flags.Json = False,
) -> None:
    """List the versions. --json adds their data digests, settings and library versions."""
    store = store or context.obj
    found = {}
    for each in [name] if name else names(Store.at(store)):
        history, _ = _history(each, store)
        found[history.name] = _describe(history)
    if as_json:
        print(json.dumps(found))
    elif not found:
        print_notes(f"{Store.at(store).root} has no named models. Train one with --name.")
    else:
        header = ["version", "", "created (UTC)", "rows", "out of fold", "new test", "all test"]
        print_table(header, (row for item in found.items() for row in _rows(*item)))


@models.command()
def promote(
    context: Context,
    model: Annotated[
        str,
        Argument(metavar="NAME[@VERSION]", help="Without a VERSION, the newest one is promoted."),
    ],
    store: flags.Store = None,
) -> None:
    """Make a version current, without comparing it. This also ends a rollback."""
    history, number = _history(model, store or context.obj)
    before = history.last_promotion()
    version = history.version(history.numbers()[-1] if number is None else number)
    _switch(history, version, before, rollback=bool(before and version.number < before.version))


@models.command()
def rollback(
    context: Context,
    name: Annotated[str, Argument(help="Roll back the model of this name.")],
    store: flags.Store = None,
) -> None:
    """Go back to the version that was current before. Runs then promote nothing until you do."""
    history, number = _history(name, store or context.obj)
    before = history.last_promotion()
    version = history.previous() if number is None else history.version(number)
    _switch(history, version, before, rollback=True)


@models.command()
def export(
    context: Context,
    model: flags.Model,
    out: Annotated[str, flags.output("MODEL.wec", "Write the model here.", *flags.OUT)],
    store: flags.Store = None,
) -> None:
    """Write a stored model as one file that needs nothing else."""
    uri = resolve(model, store or context.obj)
    check_output(out, [uri])
    write_model(read_model(uri), out)


def _history(reference: str, store: str | None) -> tuple[History, int | None]:
    found = Store.at(store)
    parts = split_reference(reference)
    if not parts or not History(found, parts[0]).numbers():
        raise InputError(f"{found.root} has no model named {reference!r}. See `wec models`.")
    return History(found, parts[0]), parts[1]


def _switch(history: History, version: Version, before: Promotion | None, rollback: bool) -> None:
    model = read_model(history.store.uri(version.model))  # a damaged one must not become current
    if unmet := unmet_promise(model):
        raise InputError(f"{history.name}@{version.number} was not promoted. {unmet}")
    if not history.promote(version, before, rollback):
        raise WecError(f"Another version of {history.name} was promoted just now. Look again.")
    print(f"{history.name}@{version.number} is current.")
    if rollback:
        print_notes(f"Runs promote nothing until `wec models promote {history.name}@VERSION`.")


def _describe(history: History) -> dict[str, Any]:
    promotion = history.last_promotion()
    return {
        "current": promotion and promotion.version,
        "rolled_back": bool(promotion and promotion.rollback),
        "versions": [
            asdict(version) | {"model": history.store.uri(version.model)}
            for version in history.versions()
        ],
    }


def _tests(test: dict[str, Any] | None) -> tuple[Any, Any]:
    """The scores on test rows that copy no training text, where they are known, and on all."""
    return test and test.get("rest"), test


def _rows(name: str, described: dict[str, Any]) -> list[list[Any]]:
    current = "current, rolled back" if described["rolled_back"] else "current"
    return [
        [
            f"{name}@{version['number']}",
            current if version["number"] == described["current"] else "",
            version["created"][:16].replace("T", " "),
            f"{version['rows']:,}",
            version["validation"]["accuracy"],
            *(scores["accuracy"] if scores else "" for scores in _tests(version["test"])),
        ]
        for version in described["versions"]
    ]
