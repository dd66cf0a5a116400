"""Prefect flows, and the server and cluster that they run on."""

import tasks  # noqa: F401 (turns Prefect's analytics off before anything here imports Prefect)
