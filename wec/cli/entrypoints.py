"""The flows, as deployments name them.

Prefect looks for an entry point in the working folder first, and that may have its own `flows`.
"""

import sys
from pathlib import Path

_INSTALLED = str(Path(__file__).parents[2])

sys.path.insert(0, _INSTALLED)
try:
    from flows.predict import predict
    from flows.train import train
finally:
    sys.path.remove(_INSTALLED)

__all__ = ["predict", "train"]
