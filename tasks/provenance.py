"""What code made an artifact: the source of a step, and the versions of its libraries."""

import ast
import hashlib
import json
import sys
import uuid
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import metadata
from importlib.util import find_spec, resolve_name
from pathlib import Path

import wec

# These move the work and the bytes around. They never change a result.
_BYSTANDERS = {"prefect", "fsspec", "wec.store.store", "wec.errors"}
_DISTRIBUTIONS = {
    "sklearn": "scikit-learn",
    "dateutil": "python-dateutil",
    "xgboost": "xgboost-cpu",
    "yaml": "pyyaml",
}
_LIBRARIES = ("numpy", "scipy", "sklearn", "numba", "xgboost", "torch", "transformers", "prefect")


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


@cache
def code_digest(module: str) -> str:
    """Covers `module`, what it imports from its own package or wec, and their libraries."""
    own_packages = {"wec", module.partition(".")[0]}
    found: dict[str, str] = {}
    pending = [module]
    while pending:
        name = pending.pop()
        package = name.partition(".")[0]
        if name in found or package in sys.stdlib_module_names or {name, package} & _BYSTANDERS:
            continue
        if package not in own_packages and (version := _version(package)):
            found[package] = version
        elif name in sys.modules or _origin(name):
            found[name], imports = _read(name)
            pending += imports
    return digest(found)


def source_digest(module: str) -> str:
    return _read(module)[0]


def part_digest(part: object) -> str:
    """A learner's or a representation's code and settings."""
    module = type(part).__module__
    return digest([code_digest(module), type(part).__qualname__, repr(vars(part))])


@cache
def library_versions() -> dict[str, str]:
    """Those that are installed. Two builds of one release, as for CPU and CUDA, count as one."""
    folders = Path(wec.__file__).parent, Path(__file__).parent
    sources = [path.read_text("utf-8") for at in folders for path in sorted(at.rglob("*.py"))]
    found = {name: _version(name) for name in _LIBRARIES if _origin(name)}
    return {
        "wec": f"{wec.__version__}+{digest(sources)[:8]}",
        "python": f"{sys.version_info.major}.{sys.version_info.minor}",
        **{name: version.partition("+")[0] for name, version in found.items() if version},
    }


@cache
def _read(name: str) -> tuple[str, list[str]]:
    """The digest of a module's source, and the modules that it imports."""
    origin = getattr(sys.modules.get(name), "__file__", None) or _origin(name)
    if origin is None or not origin.endswith(".py"):
        # As in a notebook. Code that cannot be read may have changed, so it is never cached.
        return uuid.uuid4().hex, []
    source = Path(origin).read_bytes()
    package = name if Path(origin).stem == "__init__" else name.rpartition(".")[0]
    return hashlib.sha256(source).hexdigest(), list(_imports(ast.parse(source).body, package))


def _origin(name: str) -> str | None:
    try:
        spec = find_spec(name)
    except ImportError, ValueError:
        return None
    return spec.origin if spec else None


def _imports(statements: Iterable[ast.AST], package: str) -> Iterator[str]:
    for node in statements:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            # In `from package import name`, the name may be a module itself.
            is_near = module.partition(".")[0] in ("wec", package.partition(".")[0])
            is_package = is_near and (_origin(module) or "").endswith("__init__.py")
            for alias in node.names:
                inner = f"{module}.{alias.name}"
                yield inner if is_package and _origin(inner) else module
        elif not isinstance(node, ast.expr):
            yield from _imports(ast.iter_child_nodes(node), package)


@cache
def _version(package: str) -> str | None:
    """None for a module that is not an installed library, such as a user's own helper."""
    try:
        return metadata.version(_DISTRIBUTIONS.get(package, package))
    except metadata.PackageNotFoundError:
        # Searching all installed packages takes half a second, so it comes last.
        names = _origin(package) and _installed().get(package)
        return metadata.version(names[0]) if names else None


_installed = cache(metadata.packages_distributions)
