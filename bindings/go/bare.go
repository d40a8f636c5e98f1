package bloomwire

// #include "calls.h"
import "C"

import "unsafe"

// Bare gives a classic filter's bare payload: its bits, with no header or checksum.
func (f *Filter) Bare() (bare []byte, err error) {
	err = f.call(reading, func() C.bloomwire_status {
		bare = make([]byte, C.bloomwire_bare_len(f.c.get()))
		return C.bloomwire_write_bare(f.c.get(), unsafe.Pointer(first(bare)), C.size_t(len(bare)))
	})
	return bare, err
}

// ReadBare replaces the keys with those of a bare payload, from a filter of this geometry and hasher.
// Another length gives [ErrMismatchSize].
func (f *Filter) ReadBare(bare []byte) error { return f.takeBare(0, bare) }

// UnionBare adds the keys of a bare payload, under the conditions of [Filter.ReadBare].
func (f *Filter) UnionBare(bare []byte) error { return f.takeBare(1, bare) }

func (f *Filter) takeBare(unite C.int, bare []byte) error {
	return f.call(changing, func() C.bloomwire_status { return C.take_bare(f.c.get(), unite, first(bare), C.size_t(len(bare))) })
}
