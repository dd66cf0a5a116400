"""`python -m wec`."""

import sys
from pathlib import Path

# `-m` puts the working folder first, where a user's own `flows` or `tasks` would hide ours.
if not sys.flags.safe_path and Path(sys.path[0]) != Path(__file__).parents[1]:
    del sys.path[0]

from wec.cli.app import main

main()
