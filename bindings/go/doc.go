// Package bloomwire has Bloom filters that keep the rate you ask for, in one file format for every
// language. It calls libbloomwire, which it finds through pkg-config.
//
// An integer, a UUID or an IP address is the same key as its text. No failure reads as "absent":
// a query that returns an error also returns true. Goroutines may share any value of this package.
package bloomwire

// On Linux the static library comes first, so that a program needs no shared one to run.

/*
#cgo linux LDFLAGS: -l:libbloomwire.a -lm -Wl,--as-needed
#cgo pkg-config: bloomwire
#include <bloomwire.h>
*/
import "C"

// Version is the library's version, such as "1.2.3".
func Version() string { return C.GoString(C.bloomwire_version()) }
