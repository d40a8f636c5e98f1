// Bloomwire's C++ blocked_filter, with the hash that the macro HASH names.
#include "adapter.hpp"

#include <bloomwire.hpp>

namespace {

class Filter {
  bloomwire::blocked_filter<bloomwire::hash::HASH> filter;

public:
  static constexpr bool has_batch = false;
  static constexpr bool ints_only = bloomwire::hash::HASH == bloomwire::hash::mix64;

  Filter(std::uint64_t keys, double rate) : filter(keys, rate) {}

  std::uint64_t bits() const { return 8 * filter.payload().size(); }
  void clear() { filter.clear(); }
  void insert(std::uint64_t key) { filter.insert(key); }
  void insert(const auto &key) { filter.insert({key.data(), key.size()}); }
  bool contains(std::uint64_t key) const { return filter.contains(key); }
  bool contains(const auto &key) const { return filter.contains({key.data(), key.size()}); }
};

} // namespace

const bench::Table bench_table = bench::table<Filter>();
