"""A local store's folders. They are private and hidden from git, and none of them is the user's."""

import shutil
import tempfile
from pathlib import Path

ARTIFACTS = "artifacts"
MODELS = "models"
NAMES = "names"
PREFECT = "prefect"

_FOLDERS = (NAMES, ARTIFACTS, MODELS, PREFECT)  # the first marks a store, so it is made first
_INNER = ".wec-store"
_IGNORE_ALL = b"*\n"


def own_root(folder: Path) -> Path:
    """Where the user has a `models` folder or the like, the store lies one level down."""
    is_taken = any((folder / name).exists(follow_symlinks=False) for name in _FOLDERS)
    if (folder / _INNER).is_dir() or (is_taken and not _is_store(folder)):
        return folder / _INNER
    return folder


def make_folders(root: Path) -> None:
    for folder in (root, *(root / name for name in _FOLDERS)):
        private_folder(folder)


def private_folder(path: Path) -> None:
    """Make a folder that only its owner can enter, and that git ignores, unless it exists."""
    if path.exists():
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    # It appears whole, or a run that starts at the same moment would take it for the user's.
    draft = Path(tempfile.mkdtemp(".part", ".", path.parent))
    try:
        (draft / ".gitignore").write_bytes(_IGNORE_ALL)
        draft.rename(path)
    except OSError:
        shutil.rmtree(draft)
        if not path.exists():
            raise


def _is_store(folder: Path) -> bool:
    ignore = folder / NAMES / ".gitignore"
    if ignore.is_file() and ignore.read_bytes().strip() == _IGNORE_ALL.strip():
        return True
    # A copy from object storage or through git lacks that file.
    return (folder / NAMES).is_dir() and any(folder.glob(f"{MODELS}/{'[0-9a-f]' * 32}.wec"))
