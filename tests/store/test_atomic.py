import os
import stat
from pathlib import Path

import pytest

from wec.store.atomic import atomic_write


def write(path, content=b"new"):
    with atomic_write(str(path)) as file:
        file.write(content)


def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path):
    target = tmp_path / "model"
    target.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), atomic_write(str(target)) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert target.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [target]


def test_permissions_follow_the_umask_or_the_replaced_file(tmp_path):
    target = tmp_path / "new" / "model"
    umask = os.umask(0o027)
    try:
        write(target)
    finally:
        os.umask(umask)
    assert stat.S_IMODE(target.stat().st_mode) == 0o640
    target.chmod(0o600)
    write(target)
    assert stat.S_IMODE(target.stat().st_mode) == 0o600


def test_the_handle_that_is_synced_can_be_written_to(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: os.write(descriptor, b""))  # as on Windows
    write(tmp_path / "model")
    assert (tmp_path / "model").read_bytes() == b"new"


def test_a_link_stays_a_link(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "real")
    write(tmp_path / "link")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_bytes() == b"new"


def test_devices_are_written_to_and_not_replaced(capfd):
    write("/dev/null")
    write("/dev/stdout")
    assert Path("/dev/null").is_char_device()
    assert capfd.readouterr().out == "new"
