"""Prefect tasks. Each reads its inputs from the store, runs one step, and stores the result."""

import os

# Prefect reads these as it is imported.
os.environ["DO_NOT_TRACK"] = "1"
os.environ["PREFECT_SERVER_ANALYTICS_ENABLED"] = "false"
