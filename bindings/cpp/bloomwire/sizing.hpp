// From keys and rate to a filter's kind and size.

#ifndef BLOOMWIRE_SIZING_HPP
#define BLOOMWIRE_SIZING_HPP

#include <cstdint>

#include "names.hpp"

namespace bloomwire {
inline namespace BLOOMWIRE_DETAIL_MODE {

[[nodiscard]] inline bool supports(kind which, ability wanted) noexcept {
  return bloomwire_kind_supports(static_cast<std::uint32_t>(which),
                                 static_cast<std::uint32_t>(wanted)) == 1;
}

/// Such as "blocked", or null for `by_rate` and any value that the library does not know.
[[nodiscard]] inline const char* name_of(kind which) noexcept {
  return bloomwire_kind_name(static_cast<std::uint32_t>(which));
}

/// A filter's kind and size. It can be a constant.
using geometry = bloomwire_geometry;

/// The smallest filter of a kind whose expected rate at `keys` keys is at most `rate`.
[[nodiscard]] inline geometry plan(kind which, std::uint64_t keys, double rate,
                                   status* out = nullptr) {
  return detail::output<geometry>(out, bloomwire_plan, static_cast<std::uint32_t>(which), keys, rate);
}

/// Plans from any two of keys, rate and size: `sizing().keys(500).bytes(1024).plan()`. A rate alone
/// plans an elastic filter.
class sizing {
 public:
  sizing& kind(bloomwire::kind which) noexcept {
    return given_.kind = static_cast<std::uint32_t>(which), *this;
  }
  sizing& keys(std::uint64_t count) noexcept { return given_.keys = count ? count : 1, *this; }
  // To the library 0 means "not given", so it goes as another rate that is refused by name.
  sizing& rate(double value) noexcept { return given_.rate = value != 0 ? value : -1, *this; }
  sizing& bytes(std::uint64_t most) noexcept { return given_.bytes = most, *this; }
  sizing& bits_per_key(double bits) noexcept { return given_.bits_per_key = bits, *this; }
  sizing& hashes(std::uint32_t count) noexcept { return given_.hashes = count, *this; }
  sizing& generations(std::uint32_t count) noexcept { return given_.generations = count, *this; }
  /// The most different keys that an elastic filter takes, 2^32 by default.
  sizing& max_keys(std::uint64_t count) noexcept { return given_.max_keys = count, *this; }
  /// Keys must be removable. An elastic filter then counts the copies of each key.
  sizing& removable(bool wanted = true) noexcept { return given_.removable = wanted, *this; }

  [[nodiscard]] geometry plan(status* out = nullptr) const {
    return detail::output<geometry>(out, bloomwire_solve, &given_);
  }
  /// A classic filter whose bare payload may have any number of bytes, from 1.
  [[nodiscard]] geometry plan_bare(status* out = nullptr) const {
    return detail::output<geometry>(out, bloomwire_plan_bare, &given_);
  }

 private:
  bloomwire_sizing given_ = BLOOMWIRE_SIZING_INIT;
};

/// The textbook m and k. A filter of that size can miss its rate; `plan`'s does not.
[[nodiscard]] inline bloomwire_textbook_size textbook(std::uint64_t keys, double rate,
                                                      status* out = nullptr) {
  return detail::output<bloomwire_textbook_size>(out, bloomwire_textbook, keys, rate);
}

/// The memory that an empty filter needs.
[[nodiscard]] constexpr std::uint64_t geometry_bytes(const geometry& shape) noexcept {
  switch (shape.kind) {
    case BLOOMWIRE_KIND_COUNTING: return BLOOMWIRE_COUNTING_BYTES(shape.cells);
    case BLOOMWIRE_KIND_ELASTIC: return BLOOMWIRE_ELASTIC_BYTES(shape.cells);
    case BLOOMWIRE_KIND_SCALABLE: return BLOOMWIRE_SCALABLE_BYTES(shape.cells);
    case BLOOMWIRE_KIND_WINDOW: return BLOOMWIRE_WINDOW_BYTES(shape.cells, shape.generations);
    case BLOOMWIRE_KIND_TIMED: return BLOOMWIRE_TIMED_BYTES(shape.cells, shape.generations);
    case BLOOMWIRE_KIND_CUCKOO: return BLOOMWIRE_CUCKOO_BYTES(shape.cells, shape.hashes);
    default: return BLOOMWIRE_CLASSIC_BYTES(shape.cells);
  }
}

/// The bytes of payload expected at `keys` keys. Only elastic and scalable filters grow.
[[nodiscard]] inline std::uint64_t bytes_at(const geometry& shape, std::uint64_t keys,
                                            status* out = nullptr) {
  return detail::output<std::uint64_t>(out, bloomwire_geometry_bytes_at, &shape, keys);
}

/// The expected false-positive rate at `keys` keys.
[[nodiscard]] inline double rate_at(const geometry& shape, std::uint64_t keys,
                                    status* out = nullptr) {
  return detail::output<double>(out, bloomwire_geometry_rate_at, &shape, keys);
}

}  // namespace BLOOMWIRE_DETAIL_MODE
}  // namespace bloomwire

#endif
