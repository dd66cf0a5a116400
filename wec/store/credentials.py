"""Keeps secrets out of addresses, which end up in logs, run parameters and messages."""

import re

from wec.errors import InputError

_SECRET = re.compile(
    r"(?<=://)(?:[^/@:]*:[^/@]*|[A-Z0-9]{16,}:[^@]*)(?=@)"  # user:password, or an AWS key pair
    r"|(?<=[?&])(?i:[\w-]*(?:signature|sig|token|secret|password|credential|key))=.*"
)


def redacted(uri: str) -> str:
    return _SECRET.sub("***", uri) if "://" in uri else uri


def refuse_credentials(uri: str) -> None:
    if redacted(uri) != uri:
        raise InputError(
            f"{redacted(uri)} holds credentials, which would be recorded with the run. "
            "Give them in the environment, such as AWS_ACCESS_KEY_ID or AWS_PROFILE."
        )
