"""Every error that ratecheck raises on purpose."""


class RatecheckError(Exception):
    """An error whose message is written for the user. The command line prints it and exits 2."""


class InputError(RatecheckError, ValueError):
    """An argument, formula or file is invalid. The message names it."""


class TimeLimitError(RatecheckError, TimeoutError):
    """Work in another process was stopped at its time limit."""


class CrashError(RatecheckError, RuntimeError):
    """A worker process died without an answer."""


class ReplicateError(RatecheckError, RuntimeError):
    """A replicate of a simulation crashed or gave no usable number. It is never just dropped."""
