package bloomwire

// #include "calls.h"
import "C"

import (
	"net/netip"
	"unsafe"
)

// A UUID is its 16 bytes and an address its octets, which are the keys that their text spells.

func uuidKey(id *[16]byte) key {
	k := bytesKey(id[:])
	k.origin = fromUUID
	return k
}

func addrKey(addr netip.Addr) key {
	k := bytesKey(addr.AsSlice())
	k.origin = originOf(addr)
	return k
}

func originOf(addr netip.Addr) origin {
	if !addr.IsValid() || addr.Zone() != "" {
		return fromBadAddr
	}
	return fromAddr
}

// UUIDKeys is a batch of UUIDs, which are read in place.
func UUIDKeys[T ~[16]byte](ids []T) Keys {
	keys := FixedKeys(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(ids))), 16*len(ids)), 16)
	keys.origin = fromUUID
	return keys
}

// AddrKeys is a batch of IP addresses, which are copied.
func AddrKeys(addrs []netip.Addr) Keys {
	data, offsets, worst := make([]byte, 0, 4*len(addrs)), make([]uint64, 1, len(addrs)+1), fromAddr
	for _, addr := range addrs {
		data, worst = append(data, addr.AsSlice()...), max(worst, originOf(addr))
		offsets = append(offsets, uint64(len(data)))
	}
	keys := OffsetKeys(data, offsets)
	keys.origin, keys.asText = worst, func() Keys { return textOf(addrs, netip.Addr.String) }
	return keys
}

// BlockKeys is a batch of address blocks, for a filter of [KeyTypeIP].
func BlockKeys(blocks []netip.Prefix) Keys {
	keys := textOf(blocks, func(block netip.Prefix) string { return block.Masked().String() })
	keys.origin = fromBlock
	return keys
}

// InsertBlock is [Filter.Insert] for every address of a block, in a filter of [KeyTypeIP].
func (f *Filter) InsertBlock(block netip.Prefix) (bool, error) {
	k := stringKey(block.Masked().String())
	k.origin = fromBlock
	return isNew(f.probe(C.OP_INSERT, k))
}

// spellAddr replaces an address's octets with its text, since they may look like another's text.
func (k *key) spellAddr() {
	if addr, isAddr := netip.AddrFromSlice(unsafe.Slice((*byte)(k.data), k.word)); isAddr {
		*k = stringKey(addr.String())
	}
}

// InsertUUID is [Filter.Insert] for a UUID.
func (f *Filter) InsertUUID(id [16]byte) (bool, error) {
	return isNew(f.probe(C.OP_INSERT, uuidKey(&id)))
}

// InsertAddr is [Filter.Insert] for an IP address.
func (f *Filter) InsertAddr(addr netip.Addr) (bool, error) {
	return isNew(f.probe(C.OP_INSERT, addrKey(addr)))
}

// ContainsUUID is [Filter.Contains] for a UUID.
func (f *Filter) ContainsUUID(id [16]byte) (bool, error) {
	return maybe(f.probe(C.OP_CONTAINS, uuidKey(&id)))
}

// ContainsAddr is [Filter.Contains] for an IP address.
func (f *Filter) ContainsAddr(addr netip.Addr) (bool, error) {
	return maybe(f.probe(C.OP_CONTAINS, addrKey(addr)))
}

// RemoveUUID is [Filter.Remove] for a UUID.
func (f *Filter) RemoveUUID(id [16]byte) (bool, error) {
	return did(f.probe(C.OP_REMOVE, uuidKey(&id)))
}

// RemoveAddr is [Filter.Remove] for an IP address.
func (f *Filter) RemoveAddr(addr netip.Addr) (bool, error) {
	return did(f.probe(C.OP_REMOVE, addrKey(addr)))
}

// CountUUID is [Filter.Count] for a UUID.
func (f *Filter) CountUUID(id [16]byte) (uint32, error) {
	return counted(f.probe(C.OP_COUNT, uuidKey(&id)))
}

// CountAddr is [Filter.Count] for an IP address.
func (f *Filter) CountAddr(addr netip.Addr) (uint32, error) {
	return counted(f.probe(C.OP_COUNT, addrKey(addr)))
}

// DigestUUID is [Filter.Digest] for a UUID.
func (f *Filter) DigestUUID(id [16]byte) (Digest, error) {
	return f.digest(uuidKey(&id))
}

// DigestAddr is [Filter.Digest] for an IP address.
func (f *Filter) DigestAddr(addr netip.Addr) (Digest, error) {
	return f.digest(addrKey(addr))
}

// InsertUUID is [Concurrent.Insert] for a UUID.
func (s *Concurrent) InsertUUID(id [16]byte) (bool, error) {
	return isNew(s.probe(C.OP_INSERT, uuidKey(&id)))
}

// InsertAddr is [Concurrent.Insert] for an IP address.
func (s *Concurrent) InsertAddr(addr netip.Addr) (bool, error) {
	return isNew(s.probe(C.OP_INSERT, addrKey(addr)))
}

// ContainsUUID is [Concurrent.Contains] for a UUID.
func (s *Concurrent) ContainsUUID(id [16]byte) (bool, error) {
	return maybe(s.probe(C.OP_CONTAINS, uuidKey(&id)))
}

// ContainsAddr is [Concurrent.Contains] for an IP address.
func (s *Concurrent) ContainsAddr(addr netip.Addr) (bool, error) {
	return maybe(s.probe(C.OP_CONTAINS, addrKey(addr)))
}

// DigestUUID is [Concurrent.Digest] for a UUID.
func (s *Concurrent) DigestUUID(id [16]byte) (Digest, error) {
	return s.digest(uuidKey(&id))
}

// DigestAddr is [Concurrent.Digest] for an IP address.
func (s *Concurrent) DigestAddr(addr netip.Addr) (Digest, error) {
	return s.digest(addrKey(addr))
}
