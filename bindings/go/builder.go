package bloomwire

// #include "calls.h"
import "C"

import (
	"fmt"
	"runtime"
	"sync"
)

// Builder gathers the keys of a [Static] filter. Their order and their repeats change nothing.
type Builder struct {
	mu      sync.Mutex
	c       hidden[C.bloomwire_builder]
	hashing *hashing // nil once closed
}

// NewBuilder starts a filter that passes other keys at this rate. The secret is nil for none.
func NewBuilder(rate float64, hasher Hasher, secret []byte) (*Builder, error) {
	b := newBuilder(newHashing(hasher))
	err := hasher.open(secret, func(options *C.bloomwire_options) C.bloomwire_status {
		if status := C.bloomwire_hasher_init(b.hashing.c.get(), options); status < 0 {
			return status
		}
		return C.bloomwire_builder_create(b.c.get(), C.double(rate), options)
	})
	if err != nil {
		return nil, err
	}
	return b, nil
}

// Amend starts the next version of this static filter. Give the builder both whole lists as they are
// today. It keeps this filter's base and adds an amendment, so a patch from this version is small.
func (f *Filter) Amend() (*Builder, error) {
	b := newBuilder(nil)
	err := f.call(reading, func() C.bloomwire_status {
		b.hashing = f.hashing
		return C.bloomwire_builder_create_amending(b.c.get(), f.c.get())
	})
	if err != nil {
		return nil, err
	}
	return b, nil
}

func newBuilder(keys *hashing) *Builder {
	b := &Builder{c: newHidden[C.bloomwire_builder](), hashing: keys}
	runtime.AddCleanup(b, func(c *C.bloomwire_builder) { C.bloomwire_builder_free(c) }, b.c.get())
	return b
}

func (b *Builder) with(work func() error) error {
	if b == nil {
		return ErrClosed
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.hashing == nil {
		return ErrClosed
	}
	return work()
}

// Close releases the keys. Filters that were built stay open.
func (b *Builder) Close() error {
	if b == nil {
		return ErrClosed
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	C.bloomwire_builder_free(b.c.get())
	b.hashing = nil
	return nil
}

// SetThreads limits the threads of a build. 0, the default, is one for each core.
func (b *Builder) SetThreads(threads uint32) error {
	return b.with(func() error { return check(C.bloomwire_builder_set_threads(b.c.get(), C.uint32_t(threads))) })
}

// SpillTo keeps about this many bytes of digests in memory, and the rest in a nameless file in directory.
func (b *Builder) SpillTo(directory string, bytes uint64) error {
	return b.with(func() error {
		return withPath("spill to", directory, func(path *C.char) (C.bloomwire_status, error) {
			status, cause := C.bloomwire_builder_spill_to(b.c.get(), path, C.uint64_t(bytes))
			return status, cause
		})
	})
}

// InsertBatch adds members. Give them all before any call of [Builder.ExcludeBatch].
func (b *Builder) InsertBatch(keys Keys) error {
	return b.with(func() error {
		return keys.each(b.hashing, func(p part, _ int) C.bloomwire_status {
			return C.builder_batch(b.c.get(), 0, p.shape, p.data, p.offsets)
		})
	})
}

// ExcludeBatch lists keys that must test absent. One that is a member too is an [ErrConflict] that
// names it. If the members have spilled or come later, that error comes from Build, with no name.
func (b *Builder) ExcludeBatch(keys Keys) error {
	return b.with(func() error {
		var name any
		err := keys.each(b.hashing, func(p part, _ int) C.bloomwire_status {
			status := C.builder_batch(b.c.get(), 1, p.shape, p.data, p.offsets)
			if Error(status) == ErrConflict {
				name = b.conflictIn(p)
			}
			return status
		})
		if name != nil {
			return fmt.Errorf("%w: %#v", err, name)
		}
		return err
	})
}

func (b *Builder) conflictIn(p part) any {
	digests := make([]C.bloomwire_digest, p.shape.count)
	var wanted C.bloomwire_digest
	if C.bloomwire_builder_conflict(b.c.get(), &wanted) == 1 && C.digest_batch(b.hashing.c.get(), p.shape, p.data, p.offsets, &digests[0]) >= 0 {
		for i, digest := range digests {
			if digest == wanted {
				return p.key(i)
			}
		}
	}
	return nil
}

// Build makes the filter, and checks every key against it. The builder keeps its keys.
func (b *Builder) Build() (*Filter, error) {
	return open(func(made *C.bloomwire_filter) error {
		return b.with(func() error { return check(C.bloomwire_builder_build(b.c.get(), made)) })
	})
}

// IsExact tells whether this is a static filter that was built with excluded keys.
func (f *Filter) IsExact() (bool, error) {
	return f.ask(reading, func() C.bloomwire_status { return C.bloomwire_is_exact(f.c.get()) })
}

// Amendment is what an amended static filter adds to its base.
type Amendment struct {
	Bytes    uint64
	Changes  uint64 // the keys whose answer it corrects
	Dropped  uint64 // at least this many members of the base are on neither list, and still test present
	Outgrown bool   // it has grown so large that a new base would be better
}

// Amendment describes the filter's amendment, or is nil if it has none.
func (f *Filter) Amendment() (*Amendment, error) {
	facts := C.bloomwire_amendment{size: C.sizeof_bloomwire_amendment}
	amended, err := f.ask(reading, func() C.bloomwire_status { return C.bloomwire_get_amendment(f.c.get(), &facts) })
	if !amended {
		return nil, err
	}
	return &Amendment{uint64(facts.bytes), uint64(facts.changes), uint64(facts.dropped), facts.outgrown != 0}, nil
}
