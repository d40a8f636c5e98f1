// Bloomwire as a C program calls it, with the macros KIND and HASH. KERNEL, if defined, names the
// library's kernel. With INLINE, single calls on integers go through bloomwire_inline.h.
#include "adapter.hpp"

#include <bloomwire.h>
#include <bloomwire_inline.h>
#include <cstdlib>
#include <stdexcept>

namespace {

inline void check(int status) {
  if (status < 0) std::abort();
}

inline bloomwire_keys batch(bench::Ints keys) { return bloomwire_keys_u64(keys.data(), keys.size()); }

inline bloomwire_keys batch(bench::Ids keys) {
  return bloomwire_keys_fixed(keys.data(), sizeof(bench::Id), keys.size());
}

inline bloomwire_keys batch(bench::Texts keys) {
  return bloomwire_keys_offsets32(keys.bytes, keys.offsets[keys.count], keys.offsets, keys.count);
}

class Filter {
  bloomwire_filter filter;
  bloomwire_geometry geometry;
  bloomwire_inline borrowed;

public:
  static constexpr bool has_batch = true, ints_only = HASH == BLOOMWIRE_HASH_MIX64;

  Filter(std::uint64_t keys, double rate) {
    bloomwire_options options = BLOOMWIRE_OPTIONS_INIT;
    options.hash = HASH;
    if (bloomwire_plan(KIND, keys, rate, &geometry) != BLOOMWIRE_OK ||
        bloomwire_create(&filter, &geometry, &options) != BLOOMWIRE_OK) {
      throw std::length_error("bloomwire_create");
    }
#ifdef KERNEL
    if (bloomwire_set_kernel(&filter, KERNEL) != BLOOMWIRE_OK) throw std::domain_error(KERNEL);
#endif
#ifdef INLINE
    if (bloomwire_inline_borrow(&borrowed, &filter, nullptr) != BLOOMWIRE_OK) {
      throw std::domain_error("bloomwire_inline_borrow");
    }
#endif
  }
  ~Filter() { bloomwire_free(&filter); }

  std::uint64_t bits() const { return 8 * bloomwire_geometry_bytes(&geometry); }
  void clear() { check(bloomwire_clear(&filter)); }
#ifdef INLINE
  void insert(std::uint64_t key) { check(bloomwire_inline_insert_u64(&borrowed, key)); }
  bool contains(std::uint64_t key) const { return bloomwire_inline_contains_u64(&borrowed, key); }
#else
  void insert(std::uint64_t key) { check(bloomwire_insert_u64(&filter, key)); }
  bool contains(std::uint64_t key) const { return bloomwire_contains_u64(&filter, key); }
#endif
  void insert(const auto &key) { check(bloomwire_insert(&filter, key.data(), key.size())); }
  bool contains(const auto &key) const {
    return bloomwire_contains(&filter, key.data(), key.size());
  }

  bool insert_batch(auto keys) {
    const bloomwire_keys all = batch(keys);
    return bloomwire_insert_batch(&filter, &all, nullptr) == BLOOMWIRE_OK;
  }

  // Each result is BLOOMWIRE_ABSENT or BLOOMWIRE_MAYBE, which are false and true.
  bool contains_batch(auto keys, bool *answers) const {
    const bloomwire_keys all = batch(keys);
    return bloomwire_contains_batch(&filter, &all, reinterpret_cast<std::uint8_t *>(answers)) ==
           BLOOMWIRE_OK;
  }
};

} // namespace

const bench::Table bench_table = bench::table<Filter>();
