// Bloomwire's C++ blocked_filter for integers.
#include "adapter.hpp"

#include <bloomwire.hpp>

namespace {

class Filter {
  bloomwire::blocked_filter<bloomwire::hash::mix64> filter;

public:
  static constexpr bool has_batch = false, ints_only = true;

  Filter(std::uint64_t keys, double rate) : filter(keys, rate) {}

  std::uint64_t bits() const { return 8 * filter.payload().size(); }
  void clear() { filter.clear(); }
  void insert(std::uint64_t key) { filter.insert(key); }
  bool contains(std::uint64_t key) const { return filter.contains(key); }
};

} // namespace

const bench::Table bench_table = bench::table<Filter>();
