"""The library's refusals."""

from ._names import ErrorCode


class BloomwireError(ValueError):
    """A refusal by the library. `code` names the cause, such as "WRONG_SECRET"."""

    __module__ = "bloomwire"

    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(code, message)
        self.code = code

    def __str__(self) -> str:
        return str(self.args[1])
