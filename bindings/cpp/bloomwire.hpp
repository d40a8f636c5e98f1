// Bloomwire for C++17 and later: a header-only wrapper over bloomwire.h. Link with libbloomwire.
// Licence: MIT OR Apache-2.0.
//
//     bloomwire::filter users(10'000, 0.01);
//     users.insert("ada@example.com");
//     if (!users.contains(address)) { /* skip the lookup */ }
//
// Errors. A call that can fail takes a last, optional `status*`. Given one, it reports there.
// Given none, a failure throws `bloomwire::error`, or aborts if exceptions are off. A query that
// fails answers true, "maybe".
//
// Threads. Const members may run at once; any other must be the only call on its object. All of
// `concurrent`'s members but moves and the destructor may run at once.

#ifndef BLOOMWIRE_HPP
#define BLOOMWIRE_HPP

#if __cplusplus < 201703L && !(defined(_MSVC_LANG) && _MSVC_LANG >= 201703L)
#error "bloomwire.hpp needs C++17 or later; older C++ can use bloomwire.h"
#endif

#include "bloomwire/blocked_filter.hpp"
#include "bloomwire/builder.hpp"
#include "bloomwire/concurrent.hpp"
#include "bloomwire/filter.hpp"
#include "bloomwire/signed.hpp"

#endif
