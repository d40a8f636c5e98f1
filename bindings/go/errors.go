package bloomwire

// #include <bloomwire.h>
import "C"

// Error is a refusal by the library. Test for one with [errors.Is]. Later releases may add more.
type Error int32

// Each is the C header's error of the same name, but for ErrClosed, which a nil or zero value gives too.
const (
	ErrInvalidArgument     Error = C.BLOOMWIRE_ERROR_INVALID_ARGUMENT
	ErrClosed              Error = C.BLOOMWIRE_ERROR_INVALID_HANDLE
	ErrReadOnly            Error = C.BLOOMWIRE_ERROR_READ_ONLY
	ErrInvalidRate         Error = C.BLOOMWIRE_ERROR_INVALID_RATE
	ErrRateUnreachable     Error = C.BLOOMWIRE_ERROR_RATE_UNREACHABLE
	ErrTooLarge            Error = C.BLOOMWIRE_ERROR_TOO_LARGE
	ErrInvalidGeometry     Error = C.BLOOMWIRE_ERROR_INVALID_GEOMETRY
	ErrInvalidSizing       Error = C.BLOOMWIRE_ERROR_INVALID_SIZING
	ErrOutOfMemory         Error = C.BLOOMWIRE_ERROR_OUT_OF_MEMORY
	ErrFull                Error = C.BLOOMWIRE_ERROR_FULL
	ErrKeyLength           Error = C.BLOOMWIRE_ERROR_KEY_LENGTH
	ErrInvalidBatch        Error = C.BLOOMWIRE_ERROR_INVALID_BATCH
	ErrUnsupported         Error = C.BLOOMWIRE_ERROR_UNSUPPORTED
	ErrNotAFilter          Error = C.BLOOMWIRE_ERROR_NOT_A_FILTER
	ErrUnknownVersion      Error = C.BLOOMWIRE_ERROR_UNKNOWN_VERSION
	ErrUnknownKind         Error = C.BLOOMWIRE_ERROR_UNKNOWN_KIND
	ErrUnknownHash         Error = C.BLOOMWIRE_ERROR_UNKNOWN_HASH
	ErrUnknownFlags        Error = C.BLOOMWIRE_ERROR_UNKNOWN_FLAGS
	ErrUnknownKeyType      Error = C.BLOOMWIRE_ERROR_UNKNOWN_KEY_TYPE
	ErrTruncated           Error = C.BLOOMWIRE_ERROR_TRUNCATED
	ErrHeaderChecksum      Error = C.BLOOMWIRE_ERROR_HEADER_CHECKSUM
	ErrPayloadChecksum     Error = C.BLOOMWIRE_ERROR_PAYLOAD_CHECKSUM
	ErrMalformed           Error = C.BLOOMWIRE_ERROR_MALFORMED
	ErrSecretRequired      Error = C.BLOOMWIRE_ERROR_SECRET_REQUIRED
	ErrWrongSecret         Error = C.BLOOMWIRE_ERROR_WRONG_SECRET
	ErrSecretUnsupported   Error = C.BLOOMWIRE_ERROR_SECRET_UNSUPPORTED
	ErrMetadataTooLong     Error = C.BLOOMWIRE_ERROR_METADATA_TOO_LONG
	ErrIO                  Error = C.BLOOMWIRE_ERROR_IO
	ErrMismatchKind        Error = C.BLOOMWIRE_ERROR_MISMATCH_KIND
	ErrMismatchSize        Error = C.BLOOMWIRE_ERROR_MISMATCH_SIZE
	ErrMismatchHashes      Error = C.BLOOMWIRE_ERROR_MISMATCH_HASHES
	ErrMismatchHash        Error = C.BLOOMWIRE_ERROR_MISMATCH_HASH
	ErrMismatchSeed        Error = C.BLOOMWIRE_ERROR_MISMATCH_SEED
	ErrMismatchSecret      Error = C.BLOOMWIRE_ERROR_MISMATCH_SECRET
	ErrMismatchKeyRules    Error = C.BLOOMWIRE_ERROR_MISMATCH_KEY_RULES
	ErrKeyRulesUnsupported Error = C.BLOOMWIRE_ERROR_KEY_RULES_UNSUPPORTED
	ErrIntegerAsText       Error = C.BLOOMWIRE_ERROR_INTEGER_AS_TEXT
	ErrInvalidText         Error = C.BLOOMWIRE_ERROR_INVALID_TEXT
	ErrNoClock             Error = C.BLOOMWIRE_ERROR_NO_CLOCK
	ErrInvalidClock        Error = C.BLOOMWIRE_ERROR_INVALID_CLOCK
	ErrTooManyCopies       Error = C.BLOOMWIRE_ERROR_TOO_MANY_COPIES
	ErrImmutable           Error = C.BLOOMWIRE_ERROR_IMMUTABLE
	ErrConflict            Error = C.BLOOMWIRE_ERROR_CONFLICT
)

func (e Error) Error() string {
	if e == ErrClosed {
		return "bloomwire: closed, or never opened"
	}
	return "bloomwire: " + C.GoString(C.bloomwire_strerror(C.bloomwire_status(e)))
}

// Name is the C header's name for the cause, such as "WRONG_SECRET".
func (e Error) Name() string { return C.GoString(C.bloomwire_status_name(C.bloomwire_status(e))) }

// argumentError is an ErrInvalidArgument that says which.
type argumentError string

func (e argumentError) Error() string { return "bloomwire: " + string(e) }
func (e argumentError) Unwrap() error { return ErrInvalidArgument }

func check[S ~int32 | ~int64](status S) error {
	if status < 0 {
		return Error(status)
	}
	return nil
}
