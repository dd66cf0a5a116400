"""The release of wec, which each model records."""

__version__ = "0.4.0"
