"""`wec clean`."""

from typing import Annotated

from typer import Option

from wec.cli import flags
lazy from wec.store.store import NAMES, Store
lazy from wec.versions.cleaning import remove, unneeded


def clean(
    keep: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Also remove old versions. Each name keeps its newest N."),
    ] = None,
    unnamed: Annotated[
        bool, Option("--unnamed", help="Also remove the models of runs without a name.")
    ] = False,
    older_than: Annotated[
        float, Option(min=0, metavar="DAYS", help="Remove only what is older than this.")
    ] = 0,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what would be freed.")] = False,
    store: flags.Store = None,
) -> None:
    """Free the cache, with the texts in it. Models stay unless you ask; current ones always do."""
    found = Store.at(store)
    sizes = unneeded(found, older_than, keep, unnamed)
    if not dry_run:
        remove(found, list(sizes))
    versions = sum(address.startswith(NAMES) for address in sizes)
    print(
        f"{'Would free' if dry_run else 'Freed'} {sum(sizes.values()) / 1e6:,.1f} MB in "
        f"{found.root}. Files: {len(sizes) - versions:,}. Versions: {versions:,}."
    )
