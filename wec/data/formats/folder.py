"""A folder with one text a file and one sub-folder a class."""

from collections.abc import Iterator

from wec.data import limits
from wec.data.decoding import name_encoding, read_text
from wec.data.sources import File, Folder
from wec.data.table import Row, Table
from wec.data.values import quoted

_DOCUMENT_SUFFIXES = {".pdf", ".doc", ".docx", ".odt", ".png", ".jpg", ".jpeg", ".gif", ".zip"}


def read(folder: Folder, encoding: str | None) -> Table:
    def rows() -> Iterator[Row]:
        for number, file in enumerate(folder.files, 1):
            yield _row(number, file, encoding)

    depths = {file.name.count("/") for file in folder.files}
    columns = ["file", "text", "label"] if max(depths) else ["file", "text"]
    table = Table(folder.name, columns, rows)
    if max(depths) > 1:
        table.notes.append(f"{folder.name} has nested folders. Only the top ones are classes.")
    return table


def _row(number: int, file: File, encoding: str | None) -> Row:
    cells = {"file": file.name, "text": ""}
    if "/" in file.name:
        cells["label"] = file.name.partition("/")[0]
    encoding = encoding or name_encoding(file)
    if encoding is None or file.suffix in _DOCUMENT_SUFFIXES:
        return Row(number, cells, f"is the file {quoted(file.name)}, which is not plain text")
    text = read_text(file, encoding, limits.MAX_TEXT_CHARACTERS + 1)
    if len(text) > limits.MAX_TEXT_CHARACTERS:
        limit = f"the limit of {limits.MAX_TEXT_CHARACTERS:,} characters"
        return Row(number, cells, f"is the file {quoted(file.name)}, which is longer than {limit}")
    return Row(number, cells | {"text": text})
