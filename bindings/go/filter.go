package bloomwire

// #include "calls.h"
import "C"

import (
	"bytes"
	"runtime"
	"sync"
	"unsafe"
)

// Filter is a filter of any kind, outside Go's heap. Queries run side by side, and a change waits
// for them. The zero value is closed, and ready for [Filter.UnmarshalBinary].
type Filter struct {
	mu      sync.RWMutex // unlocking it keeps the filter from the garbage collector until a call ends
	c       hidden[C.bloomwire_filter]
	hashing *hashing // nil once closed
}

const reading, changing = false, true

func (f *Filter) lock(changes bool) {
	if changes {
		f.mu.Lock()
	} else {
		f.mu.RLock()
	}
}

func (f *Filter) unlock(changes bool) {
	if changes {
		f.mu.Unlock()
	} else {
		f.mu.RUnlock()
	}
}

func (f *Filter) with(changes bool, work func() error) error {
	if f == nil {
		return ErrClosed
	}
	f.lock(changes)
	defer f.unlock(changes)
	return work()
}

func (f *Filter) call(changes bool, call func() C.bloomwire_status) error {
	return f.with(changes, func() error { return check(call()) })
}

// withOther locks the filter at the lower address first, so that two goroutines cannot deadlock.
func (f *Filter) withOther(changes bool, other *Filter, call func() C.bloomwire_status) error {
	switch {
	case other == f:
		return f.call(changes, call)
	case uintptr(unsafe.Pointer(f)) < uintptr(unsafe.Pointer(other)):
		return f.with(changes, func() error { return other.call(reading, call) })
	}
	return other.with(reading, func() error { return f.call(changes, call) })
}

func open(constructor func(made *C.bloomwire_filter) error) (*Filter, error) {
	f := new(Filter)
	if err := f.reopen(constructor); err != nil {
		return nil, err
	}
	return f, nil
}

// reopen replaces the filter with the one that a C constructor makes, unless that fails.
func (f *Filter) reopen(constructor func(made *C.bloomwire_filter) error) error {
	if f == nil {
		return ErrClosed
	}
	handle := newHidden[C.bloomwire_filter]()
	made := handle.get()
	if err := constructor(made); err != nil {
		return err
	}
	// Neither call can fail on an open filter.
	info, _ := infoOf(made)
	keys := newHashing(hasherOf(info))
	_ = C.bloomwire_hasher_of(keys.c.get(), made)
	runtime.AddCleanup(f, func(c *C.bloomwire_filter) { C.bloomwire_free(c) }, made)
	return f.with(changing, func() error {
		C.bloomwire_free(f.c.get())
		f.c, f.hashing = handle, keys
		return nil
	})
}

// New makes an empty filter for this many keys at this false-positive rate, with the default kind and hasher.
func New(keys uint64, rate float64) (*Filter, error) {
	return open(func(made *C.bloomwire_filter) error {
		return check(C.bloomwire_new(made, C.uint64_t(keys), C.double(rate)))
	})
}

// NewElastic makes an empty filter at this false-positive rate that needs no size: it grows as keys arrive.
func NewElastic(rate float64) (*Filter, error) {
	return open(func(made *C.bloomwire_filter) error { return check(C.bloomwire_new_elastic(made, C.double(rate))) })
}

// Create makes an empty filter. The secret is 16 random bytes, which are never saved, or nil for none.
func Create(geometry Geometry, hasher Hasher, secret []byte) (*Filter, error) {
	return open(func(made *C.bloomwire_filter) error {
		return hasher.open(secret, func(options *C.bloomwire_options) C.bloomwire_status {
			return C.bloomwire_create(made, geometry.toC(), options)
		})
	})
}

// Close releases the memory, once running calls end. The garbage collector would too, but cannot
// see its size. Closing twice is harmless.
func (f *Filter) Close() error {
	return f.with(changing, func() error {
		C.bloomwire_free(f.c.get())
		f.hashing = nil
		return nil
	})
}

// Copy makes a writable copy in memory.
func (f *Filter) Copy() (*Filter, error) {
	return open(func(made *C.bloomwire_filter) error {
		return f.call(reading, func() C.bloomwire_status { return C.bloomwire_copy(made, f.c.get()) })
	})
}

// ToClassic makes the classic filter that gives this counting filter's answers, in a quarter of the bytes.
func (f *Filter) ToClassic() (*Filter, error) {
	return open(func(made *C.bloomwire_filter) error {
		return f.call(reading, func() C.bloomwire_status { return C.bloomwire_to_classic(made, f.c.get(), nil, 0) })
	})
}

// Turn makes a window forget its oldest generation now.
func (f *Filter) Turn() error {
	return f.call(changing, func() C.bloomwire_status { return C.bloomwire_turn(f.c.get()) })
}

// Clear forgets every key.
func (f *Filter) Clear() error {
	return f.call(changing, func() C.bloomwire_status { return C.bloomwire_clear(f.c.get()) })
}

// Fold shrinks the filter as far as keeps its estimated rate within this one.
func (f *Filter) Fold(rate float64) error {
	return f.call(changing, func() C.bloomwire_status { return C.bloomwire_fold(f.c.get(), C.double(rate)) })
}

// FoldTo shrinks the filter to at most this much payload, whatever that does to its rate.
func (f *Filter) FoldTo(bytes uint64) error {
	return f.call(changing, func() C.bloomwire_status { return C.bloomwire_fold_to(f.c.get(), C.uint64_t(bytes)) })
}

// Union adds the keys of other. Both must be hashed alike and, unless they are elastic, planned alike.
// The error names what differs.
func (f *Filter) Union(other *Filter) error {
	return f.combine(other, func(from *C.bloomwire_filter) C.bloomwire_status { return C.bloomwire_union(f.c.get(), from) })
}

// Intersect keeps the keys that other has too, under the conditions of [Filter.Union].
func (f *Filter) Intersect(other *Filter) error {
	return f.combine(other, func(from *C.bloomwire_filter) C.bloomwire_status { return C.bloomwire_intersect(f.c.get(), from) })
}

func (f *Filter) combine(other *Filter, call func(from *C.bloomwire_filter) C.bloomwire_status) error {
	return f.withOther(changing, other, func() C.bloomwire_status {
		if other != f {
			return call(other.c.get())
		}
		twin := new(C.bloomwire_filter) // the library takes two different handles
		defer C.bloomwire_free(twin)
		if status := C.bloomwire_copy(twin, f.c.get()); status < 0 {
			return status
		}
		return call(twin)
	})
}

func (f *Filter) estimate(other *Filter, call func(out *C.double) C.bloomwire_status) (float64, error) {
	var number C.double
	err := f.withOther(reading, other, func() C.bloomwire_status { return call(&number) })
	return float64(number), err
}

// EstimatedKeys is the number of different keys, estimated from the bits. It reads the whole filter.
func (f *Filter) EstimatedKeys() (float64, error) {
	return f.estimate(f, func(out *C.double) C.bloomwire_status { return C.bloomwire_estimated_keys(f.c.get(), out) })
}

// EstimatedRate is the false-positive rate now, estimated from the bits. It reads the whole filter.
func (f *Filter) EstimatedRate() (float64, error) {
	return f.estimate(f, func(out *C.double) C.bloomwire_status { return C.bloomwire_estimated_rate(f.c.get(), out) })
}

// EstimatedUnion is the estimated number of keys in either filter.
func (f *Filter) EstimatedUnion(other *Filter) (float64, error) {
	return f.estimate(other, func(out *C.double) C.bloomwire_status {
		return C.bloomwire_estimated_union(f.c.get(), other.c.get(), out)
	})
}

// EstimatedIntersection is the estimated number of keys in both filters.
func (f *Filter) EstimatedIntersection(other *Filter) (float64, error) {
	return f.estimate(other, func(out *C.double) C.bloomwire_status {
		return C.bloomwire_estimated_intersection(f.c.get(), other.c.get(), out)
	})
}

// ask runs a call that answers 1 or 0.
func (f *Filter) ask(changes bool, call func() C.bloomwire_status) (bool, error) {
	var answer C.bloomwire_status
	err := f.call(changes, func() C.bloomwire_status {
		answer = call()
		return answer
	})
	return did(int64(answer), err)
}

// IsOverfull tells whether the filter clearly holds more keys than it was planned for.
func (f *Filter) IsOverfull() (bool, error) {
	return f.ask(reading, func() C.bloomwire_status { return C.bloomwire_is_overfull(f.c.get()) })
}

// SetMetadata sets up to 65,535 bytes of your own, such as a list's version, to be saved with the filter.
func (f *Filter) SetMetadata(metadata []byte) error {
	return f.call(changing, func() C.bloomwire_status { return C.set_metadata(f.c.get(), first(metadata), C.size_t(len(metadata))) })
}

// Info describes a filter.
type Info struct {
	Geometry  Geometry
	Hasher    Hasher
	HasSecret bool
	Layers    int // a scalable filter's; other kinds have one
	FileLen   int64
	Metadata  []byte // a copy
}

// Info describes the filter as it is now.
func (f *Filter) Info() (described Info, err error) {
	err = f.with(reading, func() error {
		info, err := infoOf(f.c.get())
		if err != nil {
			return err
		}
		described = Info{
			Geometry: geometryOf(info.geometry), Hasher: hasherOf(info), HasSecret: info.has_secret != 0,
			Layers: int(info.layers), FileLen: int64(C.bloomwire_file_len(f.c.get())),
		}
		if info.metadata_len > 0 {
			described.Metadata = bytes.Clone(unsafe.Slice((*byte)(info.metadata), info.metadata_len))
		}
		return nil
	})
	return described, err
}

func infoOf(filter *C.bloomwire_filter) (*C.bloomwire_info, error) {
	info := new(C.bloomwire_info)
	return info, check(C.get_info(filter, info))
}
