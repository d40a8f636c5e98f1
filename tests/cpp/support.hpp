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

constexpr bw::kind kinds[] = {bw::kind::classic, bw::kind::blocked, bw::kind::counting,
                              bw::kind::scalable, bw::kind::window};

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
