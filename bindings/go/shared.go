package bloomwire

// #include "calls.h"
import "C"

// Shared is a [Concurrent] in a file, which any number of processes on one machine use at once.
// Every process finds a key once its insert has returned. Close makes a checkpoint.
type Shared struct {
	*Concurrent
	path string
}

// NewShared opens a shared filter for this many keys at this false-positive rate, and first makes its
// file if there is none. A file with other parameters is an error.
func NewShared(path string, keys uint64, rate float64) (*Shared, error) {
	var geometry C.bloomwire_geometry
	if err := check(C.bloomwire_plan(C.BLOOMWIRE_KIND_DEFAULT, C.uint64_t(keys), C.double(rate), &geometry)); err != nil {
		return nil, err
	}
	return openShared(path, &geometry, Hasher{}, nil)
}

// CreateShared is [NewShared] for any classic or blocked geometry. The secret is nil for none.
func CreateShared(path string, geometry Geometry, hasher Hasher, secret []byte) (*Shared, error) {
	return openShared(path, geometry.toC(), hasher, secret)
}

// OpenShared opens a file that exists, whatever its parameters. The secret is nil for none.
func OpenShared(path string, secret []byte) (*Shared, error) {
	return openShared(path, nil, Hasher{}, secret)
}

func openShared(path string, geometry *C.bloomwire_geometry, hasher Hasher, secret []byte) (*Shared, error) {
	filter, err := openConcurrent(func(made *C.bloomwire_concurrent) error {
		return hasher.withOptions(secret, func(options *C.bloomwire_options) error {
			return withPath("open", path, func(path *C.char) (C.bloomwire_status, error) {
				status, cause := C.bloomwire_shared_open(made, path, geometry, options)
				return status, cause
			})
		})
	})
	if err != nil {
		return nil, err
	}
	return &Shared{filter, path}, nil
}

// Checkpoint puts every key on the disk. Until the next insert, the file then survives a power cut.
func (s *Shared) Checkpoint() error {
	if s == nil {
		return ErrClosed
	}
	return s.with(func() error {
		return withPath("checkpoint", s.path, func(*C.char) (C.bloomwire_status, error) {
			status, cause := C.bloomwire_shared_checkpoint(s.c.get())
			return status, cause
		})
	})
}
