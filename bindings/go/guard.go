package bloomwire

import "sync/atomic"

// Guard puts a filter before a slow lookup, and counts what that saved. Insert each key into the
// filter before the store.
type Guard[K any] struct {
	contains                       func(K) (bool, error)
	skipped, found, falsePositives atomic.Uint64
}

// GuardCounts is what a [Guard] has seen. A lookup that failed is in no count.
type GuardCounts struct {
	Skipped        uint64 // lookups that the filter saved
	Found          uint64 // lookups that found their key
	FalsePositives uint64 // lookups that found nothing after a "maybe"
}

// NewGuard takes a filter's query for one type of key, such as users.ContainsString.
func NewGuard[K any](contains func(K) (bool, error)) *Guard[K] { return &Guard[K]{contains: contains} }

// Get tells whether lookup found the key, and does not call it if the filter rules the key out.
func (g *Guard[K]) Get(key K, lookup func(K) (found bool, err error)) (bool, error) {
	// A query that fails says "maybe", so the store still gives the right answer.
	if maybe, _ := g.contains(key); !maybe {
		g.skipped.Add(1)
		return false, nil
	}
	found, err := lookup(key)
	switch {
	case err != nil:
	case found:
		g.found.Add(1)
	default:
		g.falsePositives.Add(1)
	}
	return found, err
}

// Counts gives the counts so far.
func (g *Guard[K]) Counts() GuardCounts {
	return GuardCounts{g.skipped.Load(), g.found.Load(), g.falsePositives.Load()}
}
