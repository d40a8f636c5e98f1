package bloomwire

// #include <stdlib.h>
// #include "calls.h"
import "C"

// LoadSigned is [Load] for a file that must have been signed with the key whose public half is the
// PEM text publicKey. It also gives the file's serial.
func LoadSigned(path string, publicKey, secret []byte) (*Filter, uint64, error) {
	var serial C.uint64_t
	key := C.CBytes(publicKey)
	defer C.free(key)
	f, err := openPath(path, secret, func(made *C.bloomwire_filter, path *C.char, secret *C.uint8_t) (C.bloomwire_status, error) {
		status, cause := C.bloomwire_load_signed(made, path, secret, key, C.size_t(len(publicKey)), &serial)
		return status, cause
	})
	return f, uint64(serial), err
}

// VerifySignature makes the check of [LoadSigned] on a file in memory, and gives its serial.
func VerifySignature(file, publicKey []byte) (uint64, error) {
	var serial C.uint64_t
	err := check(C.verify_signature(first(file), C.size_t(len(file)), first(publicKey), C.size_t(len(publicKey)), &serial))
	return uint64(serial), err
}

// PeekSerial gives a file's serial, or 0 if it has none. It checks no signature.
func PeekSerial(file []byte) (uint64, error) {
	var serial C.uint64_t
	err := check(C.peek_serial(first(file), C.size_t(len(file)), &serial))
	return uint64(serial), err
}
