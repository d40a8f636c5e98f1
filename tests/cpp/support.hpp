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
