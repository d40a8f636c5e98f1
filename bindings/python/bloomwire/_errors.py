"""The library's refusals."""

# The header's BLOOMWIRE_ERROR_ names, from status -1 downwards.
CODES = (
    "INVALID_ARGUMENT",
    "INVALID_HANDLE",
    "READ_ONLY",
    "INVALID_RATE",
    "RATE_UNREACHABLE",
    "TOO_LARGE",
    "INVALID_GEOMETRY",
    "INVALID_SIZING",
    "OUT_OF_MEMORY",
    "BUFFER_TOO_SMALL",
    "FULL",
    "KEY_LENGTH",
    "INVALID_BATCH",
    "UNSUPPORTED",
    "NOT_A_FILTER",
    "UNKNOWN_VERSION",
    "UNKNOWN_KIND",
    "UNKNOWN_HASH",
    "UNKNOWN_FLAGS",
    "UNKNOWN_KEY_TYPE",
    "TRUNCATED",
    "HEADER_CHECKSUM",
    "PAYLOAD_CHECKSUM",
    "MALFORMED",
    "SECRET_REQUIRED",
    "WRONG_SECRET",
    "SECRET_UNSUPPORTED",
    "METADATA_TOO_LONG",
    "IO",
    "MISMATCH_KIND",
    "MISMATCH_SIZE",
    "MISMATCH_HASHES",
    "MISMATCH_HASH",
    "MISMATCH_SEED",
    "MISMATCH_SECRET",
    "MISMATCH_KEY_RULES",
)


class BloomwireError(ValueError):
    """A refusal by the library. `code` names the cause, such as "WRONG_SECRET"."""

    __module__ = "bloomwire"

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code

    def __str__(self) -> str:
        return str(self.args[1])


def from_status(status: int, message: str) -> BloomwireError:
    """The extension module calls this for each error."""
    code = CODES[-1 - status]
    return BloomwireError(code, "the filter is closed" if code == "INVALID_HANDLE" else message)
