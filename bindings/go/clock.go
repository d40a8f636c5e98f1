package bloomwire

/*
#cgo noescape contains_at
#cgo nocallback contains_at
#include "calls.h"
*/
import "C"

import "time"

// Clock is a timed filter's clock.
type Clock struct {
	Duration uint64 // how long a key is remembered, at the least, after its last insert
	Now      uint64 // the latest time that the filter has advanced to
	Unit     ClockUnit
}

// StartWallClock sets, once, how long a timed filter remembers a key. It then reads the wall clock itself.
func (f *Filter) StartWallClock(duration time.Duration) error {
	millis := max(duration, 0) / time.Millisecond
	if duration%time.Millisecond > 0 {
		millis++
	}
	return f.call(changing, func() C.bloomwire_status { return C.bloomwire_start_wall_clock(f.c.get(), C.uint64_t(millis)) })
}

// SetClockUnit states, once, that the times given to [Filter.StartClock] were the wall clock's, in this unit.
func (f *Filter) SetClockUnit(unit ClockUnit) error {
	return f.call(changing, func() C.bloomwire_status { return C.bloomwire_set_clock_unit(f.c.get(), C.uint32_t(unit)) })
}

// StartClock is [Filter.StartWallClock] in a unit of your own. Only [Filter.Advance] moves this clock.
func (f *Filter) StartClock(duration, now uint64) error {
	return f.call(changing, func() C.bloomwire_status {
		return C.bloomwire_start_clock(f.c.get(), C.uint64_t(duration), C.uint64_t(now))
	})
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
	return Clock{uint64(clock.duration), uint64(clock.now), ClockUnit(clock.unit)}, err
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
	return f.containsAt(integerKey(key), now)
}

func (f *Filter) containsAt(k key, now uint64) (bool, error) {
	var answer C.bloomwire_status
	err := f.with(reading, func() error {
		if err := f.hashing.accept(&k); err != nil {
			return err
		}
		answer = C.contains_at(f.c.get(), k.form, k.data, k.word, C.uint64_t(now))
		return check(answer)
	})
	return maybe(int64(answer), err)
}
