package bloomwire

// #include <bloomwire.h>
import "C"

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
