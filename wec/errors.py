"""Errors that a user can act on. The command line prints each as one line."""


class WecError(Exception):
    """A fault whose message names the cause and what to do about it."""


class InputError(WecError, ValueError):
    """Bad data or settings. Trying again cannot help, so it is never retried."""


class ModelFileError(InputError):
    """A model file that is missing, damaged or from a newer release."""


class StorageError(WecError):
    """Storage that is full, refuses access or stays out of reach. It was retried if that helps."""


class DamagedArtifactError(WecError):
    """A stored artifact that is gone or fails its checksum."""


class StepError(WecError):
    """A step of a flow that failed for good."""
