"""The real S3 client, against a small server that counts requests and fails when told to."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import s3fs

from wec.data.options import Reading
from wec.data.training_set import read_corpus
from wec.errors import StorageError
from wec.model.file import read_model
from wec.store.atomic import atomic_write
from wec.store.bundle import Bundle, pack
from wec.store.retries import ATTEMPTS
from wec.store.store import Store


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"  # the client waits for "100 Continue"

    def answer(self):
        self.close_connection = True
        objects, faults = self.server.objects, self.server.faults.get(self.command)
        self.server.requests.append(self.command)
        fault = faults.pop(0) if faults else None
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, body = 200, b""
        if isinstance(fault, tuple):
            status, body = fault[0], f"<Error><Code>{fault[1]}</Code></Error>".encode()
        elif self.command != "PUT":
            first, last = self.headers.get("Range", "bytes=0-999999999")[6:].split("-")
            status = 200 if self.path in objects else 404
            body = objects.get(self.path, b"")[int(first) : int(last) + 1]
        elif self.headers.get("If-None-Match") and self.path in objects:
            status, body = 412, b"<Error><Code>PreconditionFailed</Code></Error>"
        else:
            objects[self.path] = sent
        if fault != "no reply":
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Connection", "close")
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(body[: len(body) // 2] if fault == "cut" else body)

    do_GET = do_HEAD = do_PUT = do_DELETE = answer

    def log_message(self, *_):
        pass


@pytest.fixture
def s3(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.objects, server.faults, server.requests = {}, {}, []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        monkeypatch.setattr("wec.store.retries._FIRST_DELAY", 0)
        s3fs.S3FileSystem.clear_instance_cache()
        yield server
        s3fs.S3FileSystem.clear_instance_cache()
        server.shutdown()


@pytest.fixture
def store(s3):
    return Store.open("s3://bucket")


@pytest.mark.parametrize("fault", [(503, "SlowDown"), (500, "InternalError")])
def test_only_one_layer_retries(s3, store, fault):
    s3.faults["PUT"] = [fault] * 100
    with pytest.raises(StorageError, match="Cannot reach s3://bucket/a"):
        store.write_bytes("a", b"data")
    assert s3.requests == ["PUT"] * ATTEMPTS


def test_a_refusal_is_not_retried(s3, store):
    s3.faults["PUT"] = [(403, "AccessDenied")]
    with pytest.raises(StorageError, match="Check your credentials, permissions"):
        store.write_bytes("a", b"data")
    assert s3.requests == ["PUT"]


def test_a_read_in_several_parts_survives_a_cut(s3, store):
    s3.objects["/bucket/a"] = data = bytes(range(256)) * 4096 * 51  # s3fs splits at 50 MiB
    s3.faults["GET"] = ["cut"]
    assert store.read_bytes("a") == data
    assert s3.requests.count("GET") == 4


def test_inputs_models_and_outputs_are_retried_too(s3, model_path):
    s3.objects["/bucket/d.csv"] = b"text,label\none,a\ntwo,b\n"
    s3.objects["/bucket/m.wec"] = model_path.read_bytes()
    s3.faults = {"HEAD": [(503, "SlowDown")], "GET": ["cut", "no reply"], "PUT": [(500, "")]}
    assert read_corpus(["s3://bucket/d.csv"], Reading()).texts == ["one", "two"]
    s3.faults["GET"] += ["cut"]
    assert read_model("s3://bucket/m.wec").classes
    with atomic_write("s3://bucket/report.html") as file:
        file.write(b"page")
    assert s3.objects["/bucket/report.html"] == b"page"
    assert not any(s3.faults.values())


def test_a_winner_whose_reply_was_lost_knows_that_it_won(s3, store):
    s3.faults["PUT"] = ["no reply"]
    assert store.create("a", b"first")
    assert not store.create("a", b"second")
    assert s3.objects["/bucket/a"] == b"first"


def test_missing_credentials_are_not_damage(s3, store, monkeypatch, tmp_path):
    s3.objects["/bucket/a"] = pack(Bundle())
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, str(tmp_path / "absent"))
    monkeypatch.setattr(Store, "remove", lambda *_: pytest.fail("a sound artifact was removed"))
    for read in (lambda: store.read("a"), lambda: read_model("s3://bucket/a")):
        with pytest.raises(StorageError, match="Unable to locate credentials"):
            read()
