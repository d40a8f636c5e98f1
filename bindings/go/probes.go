package bloomwire

/*
#cgo noescape probe
#cgo nocallback probe
#include "calls.h"
*/
import "C"

func (f *Filter) probe(op C.int, k key) (int64, error) {
	changes := op == C.OP_INSERT || op == C.OP_REMOVE
	if f == nil {
		return 0, ErrClosed
	}
	f.lock(changes)
	defer f.unlock(changes)
	if err := f.hashing.accept(&k); err != nil {
		return 0, err
	}
	answer := C.probe(f.c.get(), op, k.form, k.data, k.word)
	return int64(answer), check(answer)
}

func (f *Filter) digest(k key) (digest Digest, err error) {
	err = f.with(reading, func() (err error) {
		digest, err = f.hashing.digest(k)
		return err
	})
	return digest, err
}

// Insert adds a key, and tells whether it was new: whether it tested absent before.
func (f *Filter) Insert(key []byte) (bool, error) {
	return isNew(f.probe(C.OP_INSERT, bytesKey(key)))
}

// InsertString is [Filter.Insert] for text.
func (f *Filter) InsertString(key string) (bool, error) {
	return isNew(f.probe(C.OP_INSERT, stringKey(key)))
}

// InsertUint64 is [Filter.Insert] for an integer.
func (f *Filter) InsertUint64(key uint64) (bool, error) {
	return isNew(f.probe(C.OP_INSERT, integerKey(key)))
}

// InsertDigest is [Filter.Insert] for a key that is hashed already.
func (f *Filter) InsertDigest(key Digest) (bool, error) {
	return isNew(f.probe(C.OP_INSERT, digestKey(key)))
}

// Contains is false if the key is certainly absent, and true if it may be present.
func (f *Filter) Contains(key []byte) (bool, error) {
	return maybe(f.probe(C.OP_CONTAINS, bytesKey(key)))
}

// ContainsString is [Filter.Contains] for text.
func (f *Filter) ContainsString(key string) (bool, error) {
	return maybe(f.probe(C.OP_CONTAINS, stringKey(key)))
}

// ContainsUint64 is [Filter.Contains] for an integer.
func (f *Filter) ContainsUint64(key uint64) (bool, error) {
	return maybe(f.probe(C.OP_CONTAINS, integerKey(key)))
}

// ContainsDigest is [Filter.Contains] for a key that is hashed already.
func (f *Filter) ContainsDigest(key Digest) (bool, error) {
	return maybe(f.probe(C.OP_CONTAINS, digestKey(key)))
}

// Digest hashes a key once, to use it in many filters.
func (f *Filter) Digest(key []byte) (Digest, error) {
	return f.digest(bytesKey(key))
}

// DigestString is [Filter.Digest] for text.
func (f *Filter) DigestString(key string) (Digest, error) {
	return f.digest(stringKey(key))
}

// DigestUint64 is [Filter.Digest] for an integer.
func (f *Filter) DigestUint64(key uint64) (Digest, error) {
	return f.digest(integerKey(key))
}

// Remove undoes one insert in a counting, cuckoo or removable elastic filter, and tells whether it did.
// Remove only keys that were inserted: removing a false positive can make other keys test absent.
func (f *Filter) Remove(key []byte) (bool, error) {
	return did(f.probe(C.OP_REMOVE, bytesKey(key)))
}

// RemoveString is [Filter.Remove] for text.
func (f *Filter) RemoveString(key string) (bool, error) {
	return did(f.probe(C.OP_REMOVE, stringKey(key)))
}

// RemoveUint64 is [Filter.Remove] for an integer.
func (f *Filter) RemoveUint64(key uint64) (bool, error) {
	return did(f.probe(C.OP_REMOVE, integerKey(key)))
}

// RemoveDigest is [Filter.Remove] for a key that is hashed already.
func (f *Filter) RemoveDigest(key Digest) (bool, error) {
	return did(f.probe(C.OP_REMOVE, digestKey(key)))
}

// Count is an upper bound on a key's inserts less its removals. It is [math.MaxUint32] once a
// counting filter's counters stick.
func (f *Filter) Count(key []byte) (uint32, error) {
	return counted(f.probe(C.OP_COUNT, bytesKey(key)))
}

// CountString is [Filter.Count] for text.
func (f *Filter) CountString(key string) (uint32, error) {
	return counted(f.probe(C.OP_COUNT, stringKey(key)))
}

// CountUint64 is [Filter.Count] for an integer.
func (f *Filter) CountUint64(key uint64) (uint32, error) {
	return counted(f.probe(C.OP_COUNT, integerKey(key)))
}

// CountDigest is [Filter.Count] for a key that is hashed already.
func (f *Filter) CountDigest(key Digest) (uint32, error) {
	return counted(f.probe(C.OP_COUNT, digestKey(key)))
}

// ContainsPrefix tells whether some key may start with prefix. Only a filter whose hasher keeps a
// prefix no longer than this one can say no.
func (f *Filter) ContainsPrefix(prefix []byte) (bool, error) {
	return maybe(f.probe(C.OP_CONTAINS_PREFIX, bytesKey(prefix)))
}

func (f *Filter) batch(op C.int, keys Keys, answers []bool) error {
	return f.with(op == C.OP_INSERT, func() error {
		return keys.each(f.hashing, func(p part, start int) C.bloomwire_status {
			return C.batch(f.c.get(), op, p.shape, p.data, p.offsets, answersFrom(answers, start))
		})
	})
}

// InsertBatch inserts each key in turn. After an error, some may have been inserted.
func (f *Filter) InsertBatch(keys Keys) error { return f.batch(C.OP_INSERT, keys, nil) }

// InsertBatchReporting is [Filter.InsertBatch], and appends to dst whether each key was new. It gives
// [ErrOverfull] before the filter's rate doubles. After an error it appends false for all.
func (f *Filter) InsertBatchReporting(dst []bool, keys Keys) ([]bool, error) {
	return keys.appendNews(dst, func(seen []bool) error { return f.batch(C.OP_INSERT, keys, seen) })
}

// ContainsBatch appends to dst, which may be nil, what [Filter.Contains] says of each key.
func (f *Filter) ContainsBatch(dst []bool, keys Keys) ([]bool, error) {
	return keys.appendAnswers(dst, func(answers []bool) error { return f.batch(C.OP_CONTAINS, keys, answers) })
}
