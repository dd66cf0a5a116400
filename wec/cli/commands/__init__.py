"""One command a file. A file `name.py` defines `name`, a function or a Typer group."""
