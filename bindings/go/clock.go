package bloomwire

/*
#cgo noescape contains_at
#cgo nocallback contains_at
#include "calls.h"
*/
import "C"

import "encoding/binary"

// Clock is a timed filter's clock, in the caller's own unit. The command line counts milliseconds since 1970.
type Clock struct {
	Duration uint64 // how long a key is remembered, at the least, after its last insert
	Now      uint64 // the latest time that the filter has been given
}

// StartClock sets how long a timed filter remembers a key, and the time. It is done once, and the file keeps both.
func (f *Filter) StartClock(duration, now uint64) error {
	return f.call(changing, func() C.bloomwire_status { return C.bloomwire_start_clock(f.c.get(), C.uint64_t(duration), C.uint64_t(now)) })
}

// Advance tells a timed filter the time, and so forgets old keys. Inserts count as made at the
// latest time given. It returns false if now is no later than that, which changes nothing.
func (f *Filter) Advance(now uint64) (bool, error) {
	return f.ask(changing, func() C.bloomwire_status { return C.bloomwire_advance(f.c.get(), C.uint64_t(now)) })
}

// Clock is a timed filter's clock, once it has been started.
func (f *Filter) Clock() (Clock, error) {
	var clock C.bloomwire_clock
	err := f.call(reading, func() C.bloomwire_status { return C.bloomwire_get_clock(f.c.get(), &clock) })
	return Clock{uint64(clock.duration), uint64(clock.now)}, err
}

// ContainsAt is what [Filter.Contains] would say after [Filter.Advance], with no change to the filter.
func (f *Filter) ContainsAt(key []byte, now uint64) (bool, error) {
	return f.containsAt(bytesKey(key), now)
}

// ContainsStringAt is [Filter.ContainsAt] for text.
func (f *Filter) ContainsStringAt(key string, now uint64) (bool, error) {
	return f.containsAt(stringKey(key), now)
}

// ContainsUint64At is [Filter.ContainsAt] for an integer.
func (f *Filter) ContainsUint64At(key, now uint64) (bool, error) {
	return f.ContainsAt(binary.LittleEndian.AppendUint64(make([]byte, 0, 8), key), now)
}

func (f *Filter) containsAt(k key, now uint64) (bool, error) {
	var answer C.bloomwire_status
	err := f.with(reading, func() error {
		if err := f.hashing.accept(&k); err != nil {
			return err
		}
		answer = C.contains_at(f.c.get(), k.data, C.size_t(k.word), C.uint64_t(now))
		return check(answer)
	})
	return maybe(int64(answer), err)
}
