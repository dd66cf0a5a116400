"""The command line: the only part of wec that imports flows."""
