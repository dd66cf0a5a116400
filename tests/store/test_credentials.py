import pytest

from wec import InputError
from wec.settings.run import Run


@pytest.mark.parametrize(
    "settings",
    [
        {"store": "s3://AKIAIOSFODNN7EXAMPLE:hunter2/x+y@bucket/store"},
        {"data": ["ftp://me:hunter2@127.0.0.1/d.csv"]},
        {"test": "https://127.0.0.1/t.csv?a=1&X-Amz-Signature=hunter2"},
        {"cluster": "tcp://me:hunter2@127.0.0.1:8786"},
    ],
)
def test_credentials_in_an_address_are_refused_and_not_repeated(settings):
    with pytest.raises(InputError, match="holds credentials") as refusal:
        Run.of({"data": "d.csv"} | settings)
    assert "hunter2" not in str(refusal.value)
