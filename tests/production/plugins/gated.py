"""A learner that tests can watch and hold up, from any process."""

import os
import time
from pathlib import Path

from wec import register_learner
from wec.learners.naive_bayes import NaiveBayes


class Gated(NaiveBayes):
    """Notes each real fit in the folder GATE. Files there stop or break the fit on all rows."""

    def fit(self, sample):
        gate, rows = Path(os.environ["GATE"]), len(sample.rows)
        if rows > 100:
            with (gate / "fits").open("a") as log:
                log.write(f"{rows}\n")
        if rows > 400 and (gate / "closed").exists():
            (gate / f"waiting-{os.getpid()}").touch()
            while (gate / "closed").exists():
                time.sleep(0.05)
        if rows > 400 and (gate / "broken").exists():
            raise MemoryError("this member is broken")
        return super().fit(sample)


register_learner("gated", Gated())
