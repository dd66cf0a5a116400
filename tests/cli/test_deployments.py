from datetime import UTC, datetime

import pytest

from wec.cli.deployments import deployments_of


@pytest.mark.parametrize(("zone", "hour"), [("UTC", 0), ("America/New_York", 5)])
def test_an_interval_counts_from_one_local_midnight_at_every_start(zone, hour, tmp_path):
    path = tmp_path / "nightly.yaml"
    path.write_text(f"data: d.csv\nschedule: 6h\ntimezone: {zone}\n")
    (deployment,) = deployments_of([str(path)], str(tmp_path))
    schedule = deployment.schedules[0].schedule
    assert (schedule.anchor_date, schedule.timezone) == (
        datetime(2024, 1, 1, hour, tzinfo=UTC),
        zone,
    )
