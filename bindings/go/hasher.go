package bloomwire

// #include "calls.h"
import "C"

import "runtime"

// String is the hash's name in the manual, or "" for an unknown one.
func (h HashFunction) String() string { return C.GoString(C.bloomwire_hash_name(C.uint32_t(h))) }

// String is the key type's name in the manual, or "" for an unknown one.
func (t KeyType) String() string { return C.GoString(C.bloomwire_key_type_name(C.uint32_t(t))) }

// Hasher is a hash function with its seed and key rules, all of which a file stores. The zero
// value is the default.
type Hasher struct {
	Hash       HashFunction // SipHash13 by default
	Seed       uint64       // a public number that chooses which keys are false positives
	IgnoreCase bool         // treats A to Z as a to z
	Prefix     uint16       // the bytes to keep of each key, or 0 for all
	KeyLength  uint16       // the length in bytes that every key must have, or 0 for any
	KeyType    KeyType
	Unicode    Unicode
	Verbatim   bool // takes keys as the bytes that they are, so that 7 and "7" are two keys
}

// open runs a C constructor with the hasher's options.
func (h Hasher) open(secret []byte, call func(*C.bloomwire_options) C.bloomwire_status) error {
	return h.withOptions(secret, func(options *C.bloomwire_options) error { return check(call(options)) })
}

func (h Hasher) withOptions(secret []byte, call func(*C.bloomwire_options) error) error {
	options := C.bloomwire_options{
		size: C.sizeof_bloomwire_options, hash: C.uint32_t(h.Hash), seed: C.uint64_t(h.Seed),
		prefix: C.uint32_t(h.Prefix), key_length: C.uint32_t(h.KeyLength), key_type: C.uint32_t(h.KeyType),
		unicode: C.uint32_t(h.Unicode), ignore_case: flag(h.IgnoreCase), verbatim: flag(h.Verbatim),
	}
	var err error
	if options.secret, err = secretOf(secret); err != nil {
		return err
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(options.secret)
	return call(&options)
}

func flag(set bool) C.uint32_t {
	if set {
		return 1
	}
	return 0
}

func hasherOf(info *C.bloomwire_info) Hasher {
	return Hasher{
		Hash: HashFunction(info.hash), Seed: uint64(info.seed), IgnoreCase: info.ignore_case != 0,
		Prefix: uint16(info.prefix), KeyLength: uint16(info.key_length), KeyType: KeyType(info.key_type),
		Unicode: Unicode(info.unicode), Verbatim: info.verbatim != 0,
	}
}

func secretOf(secret []byte) (*C.uint8_t, error) {
	if secret != nil && len(secret) != C.BLOOMWIRE_SECRET_BYTES {
		return nil, argumentError("a secret must be 16 bytes, or nil for none")
	}
	return first(secret), nil
}

// Digest is a key that is hashed already. It stands for the key in every filter with the same
// hasher and secret; any other refuses it.
type Digest struct {
	value   C.uint64_t
	hashing *hashing
}

// hashing is what an open filter knows of its keys. It never changes.
type hashing struct {
	c     hidden[C.bloomwire_hasher]
	rules Hasher
}

// newHashing leaves c for the caller to fill in.
func newHashing(rules Hasher) *hashing {
	rules.Verbatim = rules.Verbatim || rules.Hash == Mix64
	return &hashing{newHidden[C.bloomwire_hasher](), rules}
}

// isForText tells whether integers are refused, since their text would be another key.
func (h *hashing) isForText() bool {
	return !h.rules.Verbatim && (h.rules.IgnoreCase || h.rules.Prefix != 0 || h.rules.Unicode != 0)
}

// accept refuses a key that could only test absent. A nil receiver belongs to a closed filter.
func (h *hashing) accept(k *key) error {
	isIdentifier := k.origin == fromUUID || k.origin == fromAddr
	switch {
	case h == nil:
		return ErrClosed
	case k.origin == fromText && h.rules.Verbatim && h.rules.KeyType != KeyTypeText:
		return argumentError("this filter is verbatim and its keys are not text, so a string would not match")
	case k.origin == fromBadAddr:
		return argumentError("an address that is not valid, or has a zone, is not a key")
	case k.origin == fromAddr && h.rules.KeyType == KeyTypeIP:
		k.spellAddr()
		return nil
	case k.origin == fromBlock && h.rules.KeyType != KeyTypeIP:
		return argumentError("only a filter of KeyTypeIP takes a block of addresses")
	case isIdentifier && (h.rules.KeyType == KeyTypeDomain || h.rules.KeyType == KeyTypeIP):
		return ErrSpelling
	case isIdentifier && h.rules.Verbatim:
		return argumentError("this filter is verbatim, so give a UUID or an address as the text or the bytes that it holds")
	case isIdentifier && h.isForText():
		return ErrIntegerAsText
	case k.form != C.FORM_DIGEST || k.from == h:
		return nil
	case k.from == nil:
		return argumentError("a zero Digest is not a key")
	}
	// A copy, since passing a pointer from k would move every caller's key to the heap.
	other := *k.from.c.get()
	return check(C.bloomwire_hasher_compare(h.c.get(), &other))
}

func (h *hashing) digest(k key) (Digest, error) {
	var digest C.bloomwire_digest
	err := h.accept(&k)
	if err == nil {
		err = check(C.digest_of(h.c.get(), k.form, k.data, k.word, &digest))
	}
	if err != nil {
		return Digest{}, err
	}
	return Digest{digest.opaque, h}, nil
}
