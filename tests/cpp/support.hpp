// Each C++ test is built as C++17 with exceptions, and as C++20 without.

#ifndef SUPPORT_HPP
#define SUPPORT_HPP

#include <bloomwire.hpp>

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

#include "../c/check.h"

namespace bw = bloomwire;

/// The members of one of the library's lists.
template <class Name>
std::vector<Name> every() {
  std::vector<Name> all;
  for (std::uint32_t code = 1; code < 256; ++code) {
    if (bw::name_of(static_cast<Name>(code)) != nullptr) all.push_back(static_cast<Name>(code));
  }
  return all;
}

/// The filter of some keys, which is built if its kind takes no inserts.
template <class Keys>
bw::filter holding(bw::kind kind, const Keys& keys, const bw::options& how = {}) {
  if (!bw::supports(kind, bw::ability::insert)) {
    bw::builder builder(0.001, how);
    builder.insert_batch(keys);
    return builder.build();
  }
  bw::filter made(bw::plan(kind, 5000, 0.001), how);
  made.insert_batch(keys);
  return made;
}

/// Text that spells a value, and near misses.
inline const std::string spellings[] = {
    "7", "-7", "+7", "007", "1234", "12345678", "+1234567", "18446744073709551616", "c0ffee00",
    "0xC0FF", "192.0.2.7", "1.2.3.44", "::1", "fe80::ab", "2001:db8::ff00:42:8329",
    "::ffff:192.0.2.7", std::string(10, '\0') + "\xff\xff\xc0\x01\x02\x07",
    "550e8400-e29b-41d4-a716-446655440000", "FFFFFFFF-E29B-41D4-A716-44665544FFFF"};

inline std::vector<int> range(int start, int end) {
  std::vector<int> all(static_cast<std::size_t>(end - start));
  std::iota(all.begin(), all.end(), start);
  return all;
}

template <class Filter>
long found(const Filter& filter, const std::vector<int>& keys) {
  return std::count_if(keys.begin(), keys.end(), [&](int key) { return filter.contains(key); });
}

#endif
