from importlib import import_module

import numba


def test_a_kernel_runs_where_no_cache_can_be_written(tmp_path, monkeypatch):
    source = "from wec.kernel import kernel\n\n@kernel\ndef double(x):\n    return 2 * x\n"
    (tmp_path / "uncached.py").write_text(source)
    # A file in a folder's place stops even the superuser, whom permissions would not.
    (blocked := tmp_path / "__pycache__").touch()
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(blocked))
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.syspath_prepend(tmp_path)
    assert import_module("uncached").double(21) == 42
