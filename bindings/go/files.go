package bloomwire

// #include "calls.h"
import "C"

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"strings"
	"syscall"
	"unsafe"
)

// pathCall is a C call that takes a path, with the errno that it leaves.
type pathCall func(path *C.char) (C.bloomwire_status, error)

func withPath(op, path string, call pathCall) error {
	if strings.Contains(path, "\x00") {
		return &fs.PathError{Op: op, Path: path, Err: syscall.EINVAL}
	}
	status, cause := call((*C.char)(unsafe.Pointer(first([]byte(path + "\x00")))))
	if status >= 0 {
		return nil
	}
	if Error(status) != ErrIO || cause == nil {
		cause = Error(status)
	}
	return &fs.PathError{Op: op, Path: path, Err: cause}
}

type pathConstructor func(made *C.bloomwire_filter, path *C.char, secret *C.uint8_t) (C.bloomwire_status, error)

func openPath(path string, secret []byte, constructor pathConstructor) (*Filter, error) {
	checked, err := secretOf(secret)
	if err != nil {
		return nil, err
	}
	return open(func(made *C.bloomwire_filter) error {
		return withPath("open", path, func(path *C.char) (C.bloomwire_status, error) { return constructor(made, path, checked) })
	})
}

// Load reads a file into memory and checks it. The secret is nil for a filter that has none.
func Load(path string, secret []byte) (*Filter, error) {
	return openPath(path, secret, func(made *C.bloomwire_filter, path *C.char, secret *C.uint8_t) (C.bloomwire_status, error) {
		status, cause := C.bloomwire_load(made, path, secret)
		return status, cause
	})
}

// Map maps a file read-only and checks it. Until closed, it may be replaced by a rename but not written to.
func Map(path string, secret []byte) (*Filter, error) {
	return openPath(path, secret, func(made *C.bloomwire_filter, path *C.char, secret *C.uint8_t) (C.bloomwire_status, error) {
		status, cause := C.bloomwire_map(made, path, secret)
		return status, cause
	})
}

// MapUnverified is [Map] without reading the bits. It skips the payload's CRC, so damage there can make a
// stored key test absent.
func MapUnverified(path string, secret []byte) (*Filter, error) {
	return openPath(path, secret, func(made *C.bloomwire_filter, path *C.char, secret *C.uint8_t) (C.bloomwire_status, error) {
		status, cause := C.bloomwire_map_unverified(made, path, secret)
		return status, cause
	})
}

// Save writes the file beside path and renames it, so that a crash leaves the old file or the new.
func (f *Filter) Save(path string) error {
	return f.with(reading, func() error {
		return withPath("save", path, func(path *C.char) (C.bloomwire_status, error) {
			status, cause := C.bloomwire_save(f.c.get(), path)
			return status, cause
		})
	})
}

func fromBytes(file, secret []byte) func(*C.bloomwire_filter) error {
	return func(made *C.bloomwire_filter) error {
		checked, err := secretOf(secret)
		if err != nil {
			return err
		}
		return check(C.from_bytes(made, first(file), C.size_t(len(file)), checked))
	}
}

// FromBytes checks a file and copies it.
func FromBytes(file, secret []byte) (*Filter, error) { return open(fromBytes(file, secret)) }

// UnmarshalBinary replaces the filter with a file's, unless the file is refused. One that has a
// secret needs [FromBytes].
func (f *Filter) UnmarshalBinary(file []byte) error { return f.reopen(fromBytes(file, nil)) }

// Read reads one filter, and no byte past its end. It returns [io.EOF] only if r was at its end.
func Read(r io.Reader, secret []byte) (*Filter, error) {
	// The buffer grows as bytes arrive, whatever length the header claims.
	var file bytes.Buffer
	_, err := io.CopyN(&file, r, C.BLOOMWIRE_HEADER_BYTES)
	var length C.uint64_t
	if err == nil && C.bloomwire_peek_file_len(unsafe.Pointer(first(file.Bytes())), C.BLOOMWIRE_HEADER_BYTES, &length) >= 0 {
		_, err = io.CopyN(&file, r, int64(length)-C.BLOOMWIRE_HEADER_BYTES)
	}
	if err != nil && (file.Len() == 0 || !errors.Is(err, io.EOF)) {
		return nil, err
	}
	return FromBytes(file.Bytes(), secret)
}

// MarshalBinary gives the filter's file, which never holds the secret.
func (f *Filter) MarshalBinary() ([]byte, error) {
	var file []byte
	err := f.call(reading, func() C.bloomwire_status {
		file = make([]byte, C.bloomwire_file_len(f.c.get()))
		return C.bloomwire_write(f.c.get(), unsafe.Pointer(first(file)), C.size_t(len(file)))
	})
	return file, err
}

// WriteTo writes the filter's file piece by piece. Changes wait until it returns, so w must not use the filter.
func (f *Filter) WriteTo(w io.Writer) (total int64, err error) {
	err = f.with(reading, func() error {
		piece := make([]byte, min(C.bloomwire_file_len(f.c.get()), 1<<18))
		for {
			var length C.size_t
			status := C.bloomwire_write_at(f.c.get(), C.size_t(total), unsafe.Pointer(first(piece)), C.size_t(len(piece)), &length)
			if status < 0 || length == 0 {
				return check(status)
			}
			written, err := w.Write(piece[:length])
			total += int64(written)
			if err == nil && written < int(length) {
				err = io.ErrShortWrite
			}
			if err != nil {
				return err
			}
		}
	})
	return total, err
}
