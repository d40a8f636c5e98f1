// libbloom, as the shared library that its package installs.
#include "adapter.hpp"

#include <bloom.h>
#include <climits>
#include <cmath>
#include <stdexcept>

namespace {

class Filter {
  bloom filter{};

public:
  static constexpr bool has_batch = false, ints_only = false;

  Filter(std::uint64_t keys, double rate) {
    // libbloom counts bits in an int, and does not check that they fit.
    const double bits = static_cast<double>(keys) * -std::log2(rate) / std::log(2.0);
    if (bits > INT_MAX || bloom_init(&filter, static_cast<int>(keys), rate) != 0) {
      throw std::length_error("bloom_init");
    }
    bench::advise_huge_pages(filter.bf, filter.bytes);
  }
  ~Filter() { bloom_free(&filter); }

  std::uint64_t bits() const { return filter.bits; }
  void clear() { bloom_reset(&filter); }
  void insert(std::uint64_t key) { bloom_add(&filter, &key, sizeof key); }
  void insert(const auto &key) { bloom_add(&filter, key.data(), key.size()); }
  bool contains(std::uint64_t key) { return bloom_check(&filter, &key, sizeof key); }
  bool contains(const auto &key) { return bloom_check(&filter, key.data(), key.size()); }
};

} // namespace

const bench::Table bench_table = bench::table<Filter>();
