from pathlib import Path

import fsspec
import pytest
import s3fs
from moto.server import ThreadedMotoServer

from wec.data.destination import write_beside_earlier
from wec.data.options import Reading
from wec.data.output_checks import check_output
from wec.data.training_set import content_digest, read_corpus
from wec.errors import InputError
from wec.prediction.rows import label_rows
from wec.store.atomic import atomic_write

TABLE = [["text", "label"], ["one café", "a"], ["two", "b"]]


@pytest.fixture(scope="module")
def s3():
    server = ThreadedMotoServer(ip_address="127.0.0.1", port=0, verbose=False)
    server.start()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.get_host_and_port()[1]}")
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_ACCESS_KEY_ID", "dummy")
        patch.setenv("AWS_SECRET_ACCESS_KEY", "dummy")
        for name in ("AWS_PROFILE", "AWS_ENDPOINT_URL_S3", "AWS_REGION", "AWS_DEFAULT_REGION"):
            patch.delenv(name, raising=False)
        s3fs.S3FileSystem.clear_instance_cache()
        filesystem = fsspec.filesystem("s3", use_listings_cache=False)
        filesystem.mkdir("tickets")
        yield filesystem
        s3fs.S3FileSystem.clear_instance_cache()
    server.stop()


@pytest.mark.parametrize("name", ["d.csv.gz", "d.parquet", "d.xlsx"])
def test_a_file_reads_as_it_does_locally(s3, save, name):
    local, remote = save(TABLE, name), f"s3://tickets/files/{name}"
    s3.put_file(local, remote)
    assert read_corpus([remote], Reading()) == read_corpus([local], Reading())
    assert content_digest([remote], Reading()) == content_digest([local], Reading())


def test_globs_and_folders(s3):
    s3.pipe({"tickets/mail/a/1.txt": b"one", "tickets/mail/b/2.txt": b"two"})
    s3.pipe({f"tickets/parts/{n}.csv": f"text,label\nhi,{n}\n".encode() for n in (1, 2)})
    assert read_corpus(["s3://tickets/mail/"], Reading()).labels == ["a", "b"]
    assert read_corpus(["s3://tickets/parts/*.csv"], Reading()).labels == ["1", "2"]
    with pytest.raises(InputError, match="does not exist"):
        read_corpus(["s3://tickets/absent.csv"], Reading())


def test_predictions(s3, echo):
    source = "s3://tickets/new.csv"
    s3.pipe(source, b"text\nhi\n")
    label_rows([source], "s3://tickets/out.csv", echo, Reading(), None)
    assert s3.cat("tickets/out.csv") == b"text,prediction,confidence\nhi,<hi>,0.5\n"
    with pytest.raises(InputError, match="would overwrite"):
        label_rows([source], source, echo, Reading(), None)


def test_an_output_is_tried_without_a_trace(s3):
    check_output("s3://tickets/tried/m.wec", [])
    assert not s3.exists("tickets/tried") and not s3.list_multipart_uploads("tickets")
    with pytest.raises(InputError, match="bucket does not exist"):
        check_output("s3://absent/m.wec", [])


def test_earlier_results_are_kept(s3):
    def keep(text):
        return write_beside_earlier("s3://tickets/day.csv", lambda to: Path(to).write_text(text))[0]

    names = [keep(text).rpartition("/")[2] for text in "abab"]
    assert names == ["day.csv", "day-2.csv"] * 2
    assert s3.cat("tickets/day.csv") == b"a"


def test_a_failed_write_leaves_no_object(s3):
    with pytest.raises(RuntimeError), atomic_write("s3://tickets/half") as file:
        file.write(b"half")
        raise RuntimeError
    assert not s3.exists("tickets/half")
