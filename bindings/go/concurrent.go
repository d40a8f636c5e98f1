package bloomwire

/*
#cgo noescape probe_shared
#cgo nocallback probe_shared
#include "calls.h"
*/
import "C"

import (
	"runtime"
	"sync"
	"unsafe"
)

// Concurrent is a classic or blocked filter that goroutines insert into and query side by side,
// where a [Filter] makes inserts take turns. If several insert one new key at once, at least one
// is told that it was new.
type Concurrent struct {
	c       hidden[C.bloomwire_concurrent]
	hashing *hashing // nil once closed
	// A call holds any one for reading, only to hold off Close. Each has its own cache lines.
	stripes [31]struct {
		sync.RWMutex
		_ [104]byte
	}
}

// CreateConcurrent makes an empty filter. The secret is 16 random bytes, or nil for none.
func CreateConcurrent(geometry Geometry, hasher Hasher, secret []byte) (*Concurrent, error) {
	return openConcurrent(func(made *C.bloomwire_concurrent) error {
		return hasher.open(secret, func(options *C.bloomwire_options) C.bloomwire_status {
			return C.bloomwire_concurrent_create(made, geometry.toC(), options)
		})
	})
}

func openConcurrent(constructor func(made *C.bloomwire_concurrent) error) (*Concurrent, error) {
	s := &Concurrent{c: newHidden[C.bloomwire_concurrent]()}
	if err := constructor(s.c.get()); err != nil {
		return nil, err
	}
	// Neither call can fail on an open filter.
	info := new(C.bloomwire_info)
	_ = C.get_shared_info(s.c.get(), info)
	s.hashing = newHashing(hasherOf(info))
	_ = C.bloomwire_concurrent_hasher(s.hashing.c.get(), s.c.get())
	runtime.AddCleanup(s, func(c *C.bloomwire_concurrent) { C.bloomwire_concurrent_free(c) }, s.c.get())
	return s, nil
}

// Geometry is the filter's kind and size.
func (s *Concurrent) Geometry() (Geometry, error) {
	info := new(C.bloomwire_info)
	err := s.with(func() error { return check(C.get_shared_info(s.c.get(), info)) })
	return geometryOf(info.geometry), err
}

// enter locks a stripe that it picks by the stack's address, so that a goroutine keeps to one.
func (s *Concurrent) enter() *sync.RWMutex {
	var onStack byte
	stripe := &s.stripes[uintptr(unsafe.Pointer(&onStack))>>11%uintptr(len(s.stripes))].RWMutex
	stripe.RLock()
	return stripe
}

func (s *Concurrent) with(work func() error) error {
	if s == nil {
		return ErrClosed
	}
	defer s.enter().RUnlock()
	return work()
}

// Close releases the memory, once running calls end.
func (s *Concurrent) Close() error {
	if s == nil {
		return ErrClosed
	}
	for i := range s.stripes {
		s.stripes[i].Lock()
		defer s.stripes[i].Unlock()
	}
	C.bloomwire_concurrent_free(s.c.get())
	s.hashing = nil
	return nil
}

func (s *Concurrent) probe(op C.int, k key) (int64, error) {
	if s == nil {
		return 0, ErrClosed
	}
	defer s.enter().RUnlock()
	if err := s.hashing.accept(&k); err != nil {
		return 0, err
	}
	answer := C.probe_shared(s.c.get(), op, k.form, k.data, k.word)
	return int64(answer), check(answer)
}

func (s *Concurrent) digest(k key) (digest Digest, err error) {
	err = s.with(func() (err error) {
		digest, err = s.hashing.digest(k)
		return err
	})
	return digest, err
}

// Insert adds a key, and tells whether it was new: whether it tested absent before.
func (s *Concurrent) Insert(key []byte) (bool, error) {
	return isNew(s.probe(C.OP_INSERT, bytesKey(key)))
}

// InsertString is [Concurrent.Insert] for text.
func (s *Concurrent) InsertString(key string) (bool, error) {
	return isNew(s.probe(C.OP_INSERT, stringKey(key)))
}

// InsertUint64 is [Concurrent.Insert] for an integer.
func (s *Concurrent) InsertUint64(key uint64) (bool, error) {
	return isNew(s.probe(C.OP_INSERT, integerKey(key)))
}

// InsertDigest is [Concurrent.Insert] for a key that is hashed already.
func (s *Concurrent) InsertDigest(key Digest) (bool, error) {
	return isNew(s.probe(C.OP_INSERT, digestKey(key)))
}

// Contains is false if the key is certainly absent, and true if it may be present.
func (s *Concurrent) Contains(key []byte) (bool, error) {
	return maybe(s.probe(C.OP_CONTAINS, bytesKey(key)))
}

// ContainsString is [Concurrent.Contains] for text.
func (s *Concurrent) ContainsString(key string) (bool, error) {
	return maybe(s.probe(C.OP_CONTAINS, stringKey(key)))
}

// ContainsUint64 is [Concurrent.Contains] for an integer.
func (s *Concurrent) ContainsUint64(key uint64) (bool, error) {
	return maybe(s.probe(C.OP_CONTAINS, integerKey(key)))
}

// ContainsDigest is [Concurrent.Contains] for a key that is hashed already.
func (s *Concurrent) ContainsDigest(key Digest) (bool, error) {
	return maybe(s.probe(C.OP_CONTAINS, digestKey(key)))
}

// Digest hashes a key once, to use it in many filters.
func (s *Concurrent) Digest(key []byte) (Digest, error) {
	return s.digest(bytesKey(key))
}

// DigestString is [Concurrent.Digest] for text.
func (s *Concurrent) DigestString(key string) (Digest, error) {
	return s.digest(stringKey(key))
}

// DigestUint64 is [Concurrent.Digest] for an integer.
func (s *Concurrent) DigestUint64(key uint64) (Digest, error) {
	return s.digest(integerKey(key))
}

func (s *Concurrent) batch(op C.int, keys Keys, answers []bool) error {
	return s.with(func() error {
		return keys.each(s.hashing, func(p part, start int) C.bloomwire_status {
			return C.batch_shared(s.c.get(), op, p.shape, p.data, p.offsets, answersFrom(answers, start))
		})
	})
}

// InsertBatch inserts each key. After an error, some may have been inserted.
func (s *Concurrent) InsertBatch(keys Keys) error { return s.batch(C.OP_INSERT, keys, nil) }

// InsertBatchReporting is like [Filter.InsertBatchReporting].
func (s *Concurrent) InsertBatchReporting(dst []bool, keys Keys) ([]bool, error) {
	return keys.appendNews(dst, func(seen []bool) error { return s.batch(C.OP_INSERT, keys, seen) })
}

// ContainsBatch appends to dst, which may be nil, what [Concurrent.Contains] says of each key.
func (s *Concurrent) ContainsBatch(dst []bool, keys Keys) ([]bool, error) {
	return keys.appendAnswers(dst, func(answers []bool) error { return s.batch(C.OP_CONTAINS, keys, answers) })
}

// Union adds the keys of a plain filter, such as one that was saved. Both must be planned and hashed alike.
func (s *Concurrent) Union(other *Filter) error {
	return s.with(func() error {
		return other.call(reading, func() C.bloomwire_status { return C.bloomwire_concurrent_union(s.c.get(), other.c.get()) })
	})
}

// Snapshot makes a plain copy, to save or estimate from, while inserts go on. It has every key
// whose insert has returned.
func (s *Concurrent) Snapshot() (*Filter, error) {
	return open(func(made *C.bloomwire_filter) error {
		return s.with(func() error { return check(C.bloomwire_concurrent_snapshot(made, s.c.get(), nil, 0)) })
	})
}
