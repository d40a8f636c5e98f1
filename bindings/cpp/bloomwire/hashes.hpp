// The hashes that a blocked_filter inlines. Each has `of(number)`, and `of(data, size)` for
// sizes from `least` to `most`. The library hashes the others.

#ifndef BLOOMWIRE_HASHES_HPP
#define BLOOMWIRE_HASHES_HPP

#include "hasher.hpp"
// It comes after bloomwire.h, so that it has bloomwire_inline_borrow.
#include <bloomwire_inline.h>

namespace bloomwire {
inline namespace BLOOMWIRE_DETAIL_MODE {
namespace detail {

/// Whether the library hashes a key as it stands, unless it has the wrong length or
/// `bwi_may_be_spelling` is true of it.
inline bool has_plain_keys(const bloomwire_info& all) noexcept {
  const bool reads_hex = all.key_type == BLOOMWIRE_KEY_TYPE_HEX && !all.key_length && !all.verbatim;
  const bool is_blocklist =
      all.key_type == BLOOMWIRE_KEY_TYPE_DOMAIN || all.key_type == BLOOMWIRE_KEY_TYPE_IP;
  return !all.ignore_case && !all.prefix && !all.unicode && !reads_hex && !is_blocklist;
}

template <hash Function>
class inline_hash;

template <>
class inline_hash<hash::mix64> {
 public:
  static constexpr std::size_t least = 8, most = 8;

  void start(std::uint64_t seed, const std::uint8_t*) noexcept { mask_ = bwi_mix64_mask(seed); }
  std::uint64_t of(std::uint64_t number) const noexcept { return bwi_mix64(mask_, number); }
  std::uint64_t of(const std::uint8_t* data, std::size_t) const noexcept {
    return of(bwi_load64(data));
  }

 private:
  std::uint64_t mask_ = 0;
};

template <>
class inline_hash<hash::siphash13> {
 public:
  static constexpr std::size_t least = 0, most = SIZE_MAX / 2;

  void start(std::uint64_t seed, const std::uint8_t* key) noexcept {
    bwi_sip_start(state_, seed, key);
  }
  std::uint64_t of(std::uint64_t number) const noexcept {
    std::uint8_t data[8];
    bwi_store64(data, number);
    return bwi_siphash(state_, data, 8, 0);
  }
  std::uint64_t of(const std::uint8_t* data, std::size_t size) const noexcept {
    return bwi_siphash(state_, data, size, 0);
  }

 private:
  std::uint64_t state_[4] = {};
};

template <>
class inline_hash<hash::xxh3> {
 public:
  static constexpr std::size_t least = 4, most = 128;

  void start(std::uint64_t seed, const std::uint8_t*) noexcept {
    // The first words of XXH3's default secret.
    constexpr std::uint64_t words[16] = {
        0xbe4ba423396cfeb8, 0x1cad21f72c81017c, 0xdb979083e96dd4de, 0x1f67b3b7a4a44072,
        0x78e5c0cc4ee679cb, 0x2172ffcc7dd05a82, 0x8e2443f7744608b8, 0x4c263a81e69035e0,
        0xcb00c391bb52283c, 0xa32e531b8b65d088, 0x4ef90da297486471, 0xd8acdea946ef1938,
        0x3f349ce33f76faa8, 0x1d4f0bc7c7bbdcf9, 0x3159b4cd4be0518a, 0x647378d9c97e9fc8};
    for (std::size_t i = 0; i < 16; ++i) masks_[2 + i] = i % 2 ? words[i] - seed : words[i] + seed;
    masks_[0] = (words[3] ^ words[4]) + seed;
    masks_[1] = (words[5] ^ words[6]) - seed;
    word_mask_ = (words[1] ^ words[2]) - (seed ^ bwi_swap(seed & 0xffffffff));
  }

  std::uint64_t of(std::uint64_t number) const noexcept { return of_ends(bwi_rotate(number, 32), 8); }

  BLOOMWIRE_DETAIL_INLINE std::uint64_t of(const std::uint8_t* data, std::size_t size) const noexcept {
    std::uint64_t sum = size;
    if (size > 16) {
      sum = sum * 0x9e3779b185ebca87 + of_pair(data, 2) + of_pair(data + size - 16, 4);
      for (std::size_t i = 1; !BWI_LIKELY(size <= 32 * i); ++i) {
        sum += of_pair(data + 16 * i, 4 * i + 2) + of_pair(data + size - 16 * (i + 1), 4 * i + 4);
      }
    } else if (size > 8) {
      const std::uint64_t a = bwi_load64(data) ^ masks_[0];
      const std::uint64_t b = bwi_load64(data + size - 8) ^ masks_[1];
      sum += bwi_swap(a) + b + bwi_fold(a, b);
    } else {
      return of_ends(std::uint64_t{bwi_load32(data)} << 32 | bwi_load32(data + size - 4), size);
    }
    sum = (sum ^ sum >> 37) * 0x165667919e3779f9;
    return sum ^ sum >> 32;
  }

 private:
  /// `ends` has the key's first four bytes above its last four.
  std::uint64_t of_ends(std::uint64_t ends, std::size_t size) const noexcept {
    constexpr std::uint64_t factor = 0x9fb21c651e98df25;
    std::uint64_t h = ends ^ word_mask_;
    h = (h ^ (h << 49 | h >> 15) ^ bwi_rotate(h, 24)) * factor;
    h = (h ^ ((h >> 35) + size)) * factor;
    return h ^ h >> 28;
  }

  std::uint64_t of_pair(const std::uint8_t* data, std::size_t mask) const noexcept {
    return bwi_fold(bwi_load64(data) ^ masks_[mask], bwi_load64(data + 8) ^ masks_[mask + 1]);
  }

  /// Two for 9 to 16 bytes, and then those for longer keys, with the seed worked in.
  std::uint64_t masks_[18] = {};
  std::uint64_t word_mask_ = 0;
};

}  // namespace detail
}  // namespace BLOOMWIRE_DETAIL_MODE
}  // namespace bloomwire

#endif
