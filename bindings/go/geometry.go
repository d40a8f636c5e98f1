package bloomwire

// #include <bloomwire.h>
import "C"

// Kinds lists every kind that the library has.
func Kinds() []Kind {
	var kinds []Kind
	for kind := range Kind(256) {
		if kind != 0 && kind.String() != "" {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// String is the kind's name in the manual, or "" for an unknown one.
func (k Kind) String() string { return C.GoString(C.bloomwire_kind_name(C.uint32_t(k))) }

// Supports tells whether filters of this kind have the ability.
func (k Kind) Supports(ability Ability) bool {
	return C.bloomwire_kind_supports(C.uint32_t(k), C.uint32_t(ability)) == 1
}

// Geometry is a filter's kind and size. [Sizing.Plan] makes one.
type Geometry struct {
	Kind        Kind
	Cells       uint64  // the bits or counters, m: of one generation or the first layer, if there are such
	Hashes      uint32  // the cells that a key sets, k
	Generations uint32  // of a window or a timed filter, or 0
	Capacity    uint64  // the planned keys, n, or 0 if not stated; the most that an elastic filter takes
	Rate        float64 // the planned false-positive rate, p, or 0 if not stated
}

func (g Geometry) toC() *C.bloomwire_geometry {
	return &C.bloomwire_geometry{
		kind: C.uint32_t(g.Kind), cells: C.uint64_t(g.Cells), hashes: C.uint32_t(g.Hashes),
		generations: C.uint32_t(g.Generations), capacity: C.uint64_t(g.Capacity), rate: C.double(g.Rate),
	}
}

func geometryOf(g C.bloomwire_geometry) Geometry {
	return Geometry{Kind(g.kind), uint64(g.cells), uint32(g.hashes), uint32(g.generations), uint64(g.capacity), float64(g.rate)}
}

// Bytes is the payload of an empty filter: the memory that it needs. It is 0 for an invalid geometry.
func (g Geometry) Bytes() uint64 { return uint64(C.bloomwire_geometry_bytes(g.toC())) }

// BytesAt is the expected payload at this many keys. Only elastic and scalable filters grow.
func (g Geometry) BytesAt(keys uint64) (uint64, error) {
	var bytes C.uint64_t
	err := check(C.bloomwire_geometry_bytes_at(g.toC(), C.uint64_t(keys), &bytes))
	return uint64(bytes), err
}

// RateAt is the expected false-positive rate once this many different keys are in.
func (g Geometry) RateAt(keys uint64) (float64, error) {
	var rate C.double
	err := check(C.bloomwire_geometry_rate_at(g.toC(), C.uint64_t(keys), &rate))
	return float64(rate), err
}

// Sizing holds two of Keys, Rate and a size (Bytes or BitsPerKey). A field that is 0 is not given.
// A Rate alone plans an elastic filter.
type Sizing struct {
	Kind        Kind // by default blocked or classic, by the rate and the size
	Keys        uint64
	Rate        float64
	Bytes       uint64 // the most bytes of payload
	BitsPerKey  float64
	Hashes      uint32 // fixes the hash count, k
	Generations uint32 // of a window, 4 by default, or of a timed filter, 2 by default
	MaxKeys     uint64 // the most different keys that an elastic filter takes, 2^32 by default
	Removable   bool   // keys must be removable; an elastic filter then counts their copies
}

// Plan finds the third of keys, rate and size. It allocates no filter.
func (s Sizing) Plan() (Geometry, error) {
	var geometry C.bloomwire_geometry
	err := check(C.bloomwire_solve(s.toC(), &geometry))
	return geometryOf(geometry), err
}

// PlanBare plans a classic filter whose bare payload may have any number of bytes, from 1.
func (s Sizing) PlanBare() (Geometry, error) {
	var geometry C.bloomwire_geometry
	err := check(C.bloomwire_plan_bare(s.toC(), &geometry))
	return geometryOf(geometry), err
}

func (s Sizing) toC() *C.bloomwire_sizing {
	return &C.bloomwire_sizing{
		size: C.sizeof_bloomwire_sizing, kind: C.uint32_t(s.Kind), keys: C.uint64_t(s.Keys),
		rate: C.double(s.Rate), bytes: C.uint64_t(s.Bytes), bits_per_key: C.double(s.BitsPerKey),
		hashes: C.uint32_t(s.Hashes), generations: C.uint32_t(s.Generations),
		max_keys: C.uint64_t(s.MaxKeys), removable: flag(s.Removable),
	}
}
