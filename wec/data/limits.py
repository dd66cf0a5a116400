"""How much input is accepted. Each limit is far above real use and is checked while reading."""

MEBIBYTE = 2**20
GIBIBYTE = 2**30

MAX_TEXT_CHARACTERS = 1_000_000
MAX_ROW_CHARACTERS = 16_000_000  # all the cells of one row; a longer one is never held in memory
MAX_COLUMNS = 16_384
MAX_CLASSES = 2_000
MAX_TRAINING_ROWS = 5_000_000

# Sizes after unpacking.
MAX_TRAINING_BYTES = GIBIBYTE
MAX_STREAMED_BYTES = 64 * GIBIBYTE
MAX_WORKBOOK_BYTES = 512 * MEBIBYTE
MAX_JSON_DOCUMENT_BYTES = 256 * MEBIBYTE


def describe_size(size: int) -> str:
    return f"{size / GIBIBYTE:g} GiB" if size >= GIBIBYTE else f"{size / MEBIBYTE:g} MiB"
