"""Messages name the command's flags. Someone who runs a deployment knows only its parameters."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps

from prefect.context import FlowRunContext

from wec.errors import WecError

# Users' quoted values, and whole commands, are matched so that they stay as they are.
_FLAG = re.compile(r"""(?<!\w)('.*?'|".*?"|`.*?`)|(?<![^\s(])--([a-z]+(?:-[a-z]+)*)""")


def for_reader(message: str) -> str:
    context = FlowRunContext.get()
    is_deployed = context and context.flow_run and context.flow_run.deployment_id
    return as_parameters(message) if is_deployed else message


def as_parameters(message: str) -> str:
    return _FLAG.sub(lambda m: m[1] or f"the parameter `{m[2].replace('-', '_')}`", message)


@contextmanager
def errors_for_reader() -> Iterator[None]:
    try:
        yield
    except WecError as error:
        error.args = (for_reader(str(error)),)
        raise


def words_errors_for_reader[**Given, Result](
    function: Callable[Given, Result],
) -> Callable[Given, Result]:
    """A flow is pickled for remote workers, which a context manager as its decorator prevents."""

    @wraps(function)
    def wrapper(*arguments: Given.args, **options: Given.kwargs) -> Result:
        with errors_for_reader():
            return function(*arguments, **options)

    return wrapper
