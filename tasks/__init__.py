"""Prefect tasks. Each reads its inputs from the store, runs one step, and stores the result."""

import os

from wec.store.proxies import bypass_proxy_for_loopback

# Prefect reads these as it is imported.
os.environ["DO_NOT_TRACK"] = "1"
os.environ["PREFECT_SERVER_ANALYTICS_ENABLED"] = "false"
bypass_proxy_for_loopback()
