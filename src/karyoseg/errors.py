"""The error that users see as one message, without a traceback."""


class KaryosegError(ValueError):
    """A bad file or option. The message names the file, the place and the remedy."""
