package bloomwire

// #include "calls.h"
import "C"

import (
	"fmt"
	"slices"
	"strconv"
	"unsafe"
)

// key is one key in any of its forms, as calls.h takes it.
type key struct {
	data   *C.uint8_t
	word   C.uint64_t
	form   C.int
	origin origin
	from   *hashing // a digest's
}

// origin is what a key was before it became bytes, since some filters cannot match some of these.
type origin uint8

const (
	fromText origin = iota + 1
	fromUUID
	fromAddr
	fromBlock
	fromBadAddr
)

func first[T any](items []T) *C.uint8_t { return (*C.uint8_t)(unsafe.Pointer(unsafe.SliceData(items))) }

func bytesKey(k []byte) key   { return key{form: C.FORM_BYTES, data: first(k), word: C.uint64_t(len(k))} }
func integerKey(k uint64) key { return key{form: C.FORM_INTEGER, word: C.uint64_t(k)} }
func digestKey(k Digest) key  { return key{form: C.FORM_DIGEST, word: k.value, from: k.hashing} }

func stringKey(k string) key {
	return key{form: C.FORM_BYTES, data: (*C.uint8_t)(unsafe.StringData(k)), word: C.uint64_t(len(k)), origin: fromText}
}

// Keys describes a batch in the caller's memory, which must not change during a call that takes it.
// The zero value is an empty batch.
type Keys struct {
	count   int
	whole   part // where the library can read the keys in place
	strings []string
	slices  [][]byte
	columns []Keys      // the parts of tuples
	asText  func() Keys // for a filter that takes such keys only as their text
	origin  origin
	err     error
}

// part is keys that lie in one array.
type part struct {
	shape         C.shape
	data, offsets *C.uint8_t
}

func at[T any](items *C.uint8_t, i int) T { return unsafe.Slice((*T)(unsafe.Pointer(items)), i+1)[i] }

// key is a copy of key i, for a message. The library must have accepted the part.
func (p part) key(i int) any {
	start, end := uint64(i)*uint64(p.shape.len), uint64(i+1)*uint64(p.shape.len)
	switch p.shape.layout {
	case C.BLOOMWIRE_KEYS_U64:
		return at[int64](p.data, i)
	case C.BLOOMWIRE_KEYS_DIGESTS:
		return fmt.Sprint("row ", i)
	case C.BLOOMWIRE_KEYS_OFFSETS32:
		start, end = uint64(at[uint32](p.offsets, i)), uint64(at[uint32](p.offsets, i+1))
	case C.BLOOMWIRE_KEYS_OFFSETS64:
		start, end = at[uint64](p.offsets, i), at[uint64](p.offsets, i+1)
	}
	return string(unsafe.Slice((*byte)(p.data), end)[start:])
}

func inPlace(layout C.uint32_t, count, length int, data, offsets *C.uint8_t) Keys {
	shape := C.shape{layout: layout, count: C.size_t(count), len: C.size_t(length)}
	return Keys{count: count, whole: part{shape, data, offsets}}
}

// IntegerKeys is a batch of integer keys, which are read in place.
func IntegerKeys[T ~uint64 | ~int64](keys []T) Keys {
	batch := inPlace(C.BLOOMWIRE_KEYS_U64, len(keys), 0, first(keys), nil)
	batch.asText = func() Keys {
		return textOf(keys, func(key T) string {
			if key < 0 {
				return strconv.FormatInt(int64(key), 10)
			}
			return strconv.FormatUint(uint64(key), 10)
		})
	}
	return batch
}

func textOf[T any](keys []T, spell func(T) string) Keys {
	texts := make([]string, len(keys))
	for i, key := range keys {
		texts[i] = spell(key)
	}
	return StringKeys(texts)
}

// FixedKeys is a batch of keys of width bytes each, end to end, which are read in place.
func FixedKeys(data []byte, width int) Keys {
	if width <= 0 || len(data)%width != 0 {
		return Keys{err: ErrInvalidBatch}
	}
	return inPlace(C.BLOOMWIRE_KEYS_FIXED, len(data)/width, width, first(data), nil)
}

// OffsetKeys is a batch whose key i is data[offsets[i]:offsets[i+1]], as in Arrow. It is read in place.
func OffsetKeys[T ~int32 | ~uint32 | ~int64 | ~uint64](data []byte, offsets []T) Keys {
	if len(offsets) == 0 {
		return Keys{}
	}
	var layout C.uint32_t = C.BLOOMWIRE_KEYS_OFFSETS64
	if unsafe.Sizeof(offsets[0]) == 4 {
		layout = C.BLOOMWIRE_KEYS_OFFSETS32
	}
	return inPlace(layout, len(offsets)-1, len(data), first(data), first(offsets))
}

// StringKeys is a batch of text keys. C may not follow pointers in Go's memory, so they pass through
// a small buffer.
func StringKeys(keys []string) Keys { return Keys{count: len(keys), strings: keys, origin: fromText} }

// SliceKeys is a batch of keys that lie apart. They pass through a buffer, as [StringKeys] do.
func SliceKeys(keys [][]byte) Keys { return Keys{count: len(keys), slices: keys} }

// each hands the keys to call, in order and in at least one part, with the index of each part's first.
func (k Keys) each(h *hashing, call func(p part, start int) C.bloomwire_status) error {
	if err := h.accept(&key{origin: k.origin}); err != nil {
		return err
	}
	switch {
	case k.err != nil:
		return k.err
	case k.columns != nil:
		return k.eachRow(h, call)
	case k.origin == fromAddr && h.rules.KeyType == KeyTypeIP:
		return k.asText().each(h, call)
	case k.count == 0:
		return check(call(OffsetKeys(nil, []uint64{0}).whole, 0))
	case k.strings != nil:
		return eachPacked(k.strings, call)
	case k.slices != nil:
		return eachPacked(k.slices, call)
	}
	return check(call(k.whole, 0))
}

// A part ends at whichever of these it reaches first, and so stays in the CPU's cache.
const partKeys, partBytes = 2048, 1 << 16

func eachPacked[T string | []byte](keys []T, call func(part, int) C.bloomwire_status) error {
	most := min(len(keys), partKeys)
	data, offsets := make([]byte, 0, 32*most), make([]uint64, 1, most+1)
	for start, end := 0, 0; start < len(keys); start = end {
		data, offsets = data[:0], offsets[:1]
		for ; end < len(keys) && end-start < partKeys && len(data) < partBytes; end++ {
			data = append(data, keys[end]...)
			offsets = append(offsets, uint64(len(data)))
		}
		if err := check(call(OffsetKeys(data, offsets).whole, start)); err != nil {
			return err
		}
	}
	return nil
}

// appendAnswers lengthens dst by an answer for each key, which fill writes. After an error all are true.
func (k Keys) appendAnswers(dst []bool, fill func(answers []bool) error) ([]bool, error) {
	dst = slices.Grow(dst, k.count)[:len(dst)+k.count]
	answers := dst[len(dst)-k.count:]
	err := fill(answers)
	if err != nil {
		for i := range answers {
			answers[i] = true
		}
	}
	return dst, err
}

// appendNews is appendAnswers for an insert, whose answers are the opposite of "new".
func (k Keys) appendNews(dst []bool, fill func(seen []bool) error) ([]bool, error) {
	all, err := k.appendAnswers(dst, fill)
	for i := len(dst); i < len(all); i++ {
		all[i] = !all[i]
	}
	return all, err
}

// answersFrom is where a part's answers go, or nil if none are wanted.
func answersFrom(answers []bool, start int) *C.uint8_t {
	if answers == nil {
		return nil
	}
	return first(answers[start:])
}

// Each of these reads the outcome of a single call so that an error never means "absent" or "new".

func maybe(answer int64, err error) (bool, error) { return answer != 0 || err != nil, err }
func isNew(answer int64, err error) (bool, error) { return answer == 0 && err == nil, err }
func did(answer int64, err error) (bool, error)   { return answer != 0 && err == nil, err }

func counted(answer int64, err error) (uint32, error) {
	if err != nil {
		return 1<<32 - 1, err
	}
	return uint32(answer), nil
}
