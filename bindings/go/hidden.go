package bloomwire

import "unsafe"

// hidden points to a C struct that may hold a secret. Whatever prints, logs or encodes by reflection
// finds only an address here, even in a field whose methods it cannot call.
type hidden[T any] struct{ address unsafe.Pointer }

func newHidden[T any]() hidden[T] { return hidden[T]{unsafe.Pointer(new(T))} }

func (h hidden[T]) get() *T { return (*T)(h.address) }
