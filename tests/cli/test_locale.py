import pytest

from wec import WECClassifier

ASCII = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}


@pytest.mark.parametrize("arguments", [("evaluate", "rows.csv"), ("explain", "hot milk")])
def test_a_label_that_the_locale_lacks_is_spelled_out(wec, tmp_path, arguments):
    texts, labels = ["hot milk", "hot cup", "red bus", "red car"], ["café", "café", "road", "road"]
    WECClassifier(members=["svm:words"]).fit(texts, labels).save(tmp_path / "m.wec")
    lines = ["text,label", *map(",".join, zip(texts, labels, strict=True))]
    (tmp_path / "rows.csv").write_text("\n".join(lines), encoding="utf-8")
    done = wec(arguments[0], "m.wec", arguments[1], env=ASCII)
    assert done.returncode == 0, done.stderr
    assert "caf\\xe9" in done.stdout
