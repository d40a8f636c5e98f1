package bloomwire

// #include "calls.h"
import "C"

import (
	"fmt"
	"net/netip"
	"reflect"
)

// TupleKeys is a batch of keys of several parts: key i has key i of each column as its parts. The
// order of the parts and the borders between them count.
func TupleKeys(columns ...Keys) Keys {
	if len(columns) == 0 {
		return Keys{err: argumentError("a tuple needs at least one part")}
	}
	for _, column := range columns {
		switch {
		case column.err != nil:
			return column
		case column.count != columns[0].count || column.columns != nil:
			return Keys{err: argumentError("the columns of tuples must have one length, and hold no tuples")}
		}
	}
	return Keys{count: columns[0].count, columns: columns}
}

// eachRow hashes the columns, and hands call the rows' digests.
func (k Keys) eachRow(h *hashing, call func(p part, start int) C.bloomwire_status) error {
	// One more than is needed, so that an empty batch has an address too.
	whole, next := make([]C.bloomwire_digest, k.count+1), make([]C.bloomwire_digest, k.count+1)
	for i, column := range k.columns {
		// A filter of text takes an integer part as its text, since the other parts may need the rule.
		if h.isForText() && column.whole.shape.layout == C.BLOOMWIRE_KEYS_U64 {
			column = column.asText()
		}
		err := column.each(h, func(p part, start int) C.bloomwire_status {
			return C.digest_batch(h.c.get(), p.shape, p.data, p.offsets, &next[start])
		})
		if err != nil {
			return err
		}
		if i == 0 {
			whole, next = next, whole
		} else if err := check(C.bloomwire_hasher_join(h.c.get(), &whole[0], &next[0], C.size_t(k.count))); err != nil {
			return err
		}
	}
	return check(call(inPlace(C.BLOOMWIRE_KEYS_DIGESTS, k.count, 0, first(whole), nil).whole, 0))
}

// columnOf is the batch of one part.
func columnOf(part any) Keys {
	if addr, isAddr := part.(netip.Addr); isAddr {
		return AddrKeys([]netip.Addr{addr})
	}
	switch value := reflect.ValueOf(part); {
	case value.CanInt():
		return IntegerKeys([]int64{value.Int()})
	case value.CanUint():
		return IntegerKeys([]uint64{value.Uint()})
	case value.Kind() == reflect.String:
		return StringKeys([]string{value.String()})
	case value.Kind() == reflect.Slice && value.Type().Elem().Kind() == reflect.Uint8:
		return SliceKeys([][]byte{value.Bytes()})
	case value.Kind() == reflect.Array && value.CanConvert(reflect.TypeFor[[16]byte]()):
		return UUIDKeys([][16]byte{value.Convert(reflect.TypeFor[[16]byte]()).Interface().([16]byte)})
	}
	return Keys{err: argumentError(fmt.Sprintf("a %T is not a part of a key", part))}
}

func (h *hashing) digestTuple(parts []any) (digest Digest, err error) {
	columns := make([]Keys, len(parts))
	for i, part := range parts {
		columns[i] = columnOf(part)
	}
	err = TupleKeys(columns...).each(h, func(p part, _ int) C.bloomwire_status {
		digest = Digest{at[C.uint64_t](p.data, 0), h}
		return C.BLOOMWIRE_OK
	})
	return digest, err
}

// DigestTuple hashes a key of several parts, for the calls that end in Digest. A part is a string,
// a []byte, an integer of any type, a UUID or a [netip.Addr].
func (f *Filter) DigestTuple(parts ...any) (digest Digest, err error) {
	err = f.with(reading, func() (err error) {
		digest, err = f.hashing.digestTuple(parts)
		return err
	})
	return digest, err
}

// DigestTuple is like [Filter.DigestTuple].
func (s *Concurrent) DigestTuple(parts ...any) (digest Digest, err error) {
	err = s.with(func() (err error) {
		digest, err = s.hashing.digestTuple(parts)
		return err
	})
	return digest, err
}
