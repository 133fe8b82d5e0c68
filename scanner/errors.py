"""The errors that a user can act on. Each is shown as one line, with no traceback."""


class MirscanError(Exception):
    """The run cannot go on."""

    exit_code = 1


class DataError(MirscanError):
    """A file is missing, malformed, past a limit, or cannot be written."""


class UsageError(MirscanError):
    """The options make no sense together."""

    exit_code = 2
