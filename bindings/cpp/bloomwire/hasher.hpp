// How keys are hashed.

#ifndef BLOOMWIRE_HASHER_HPP
#define BLOOMWIRE_HASHER_HPP

#include <array>
#include <cstdint>
#include <optional>

#include "keys.hpp"
#include "names.hpp"

namespace bloomwire {
inline namespace BLOOMWIRE_DETAIL_MODE {

/// Such as "xxh3", or null for a value that the library does not know.
[[nodiscard]] inline const char* name_of(hash function) noexcept {
  return bloomwire_hash_name(static_cast<std::uint32_t>(function));
}
[[nodiscard]] inline const char* name_of(key_type type) noexcept {
  return bloomwire_key_type_name(static_cast<std::uint32_t>(type));
}

/// Random bytes that key SipHash. They are never saved.
using secret = std::array<std::uint8_t, BLOOMWIRE_SECRET_BYTES>;

namespace detail {
inline const std::uint8_t* data_of(const std::optional<secret>& maybe_secret) noexcept {
  return maybe_secret ? maybe_secret->data() : nullptr;
}
}  // namespace detail

/// The hash, seed, secret and key rules: `options().hash(hash::xxh3).ignore_case()`.
class options {
 public:
  options& hash(bloomwire::hash function) noexcept {
    return given_.hash = static_cast<std::uint32_t>(function), *this;
  }
  options& seed(std::uint64_t value) noexcept { return given_.seed = value, *this; }
  options& secret(const bloomwire::secret& value) noexcept { return secret_ = value, *this; }
  /// Takes keys as the bytes that they are, so that 7 and "7" are two keys.
  options& verbatim(bool as_given = true) noexcept { return given_.verbatim = as_given, *this; }
  /// Treats A to Z as a to z.
  options& ignore_case(bool ignore = true) noexcept { return given_.ignore_case = ignore, *this; }
  options& unicode(bloomwire::unicode rule) noexcept {
    return given_.unicode = static_cast<std::uint32_t>(rule), *this;
  }
  /// Keeps only this many bytes of each key.
  options& prefix(std::uint32_t length) noexcept { return given_.prefix = length, *this; }
  /// Makes a key of any other length an error.
  options& key_length(std::uint32_t length) noexcept { return given_.key_length = length, *this; }
  options& key_type(bloomwire::key_type type) noexcept {
    return given_.key_type = static_cast<std::uint32_t>(type), *this;
  }

  /// For calls to the C functions. It points into this object.
  [[nodiscard]] bloomwire_options c_options() const noexcept {
    bloomwire_options all = given_;
    all.secret = detail::data_of(secret_);
    return all;
  }

 private:
  bloomwire_options given_ = BLOOMWIRE_OPTIONS_INIT;
  std::optional<bloomwire::secret> secret_;
};

/// Hashes a key once, to probe every filter that has an equal hasher.
class hasher {
 public:
  explicit hasher(const options& how = {}, status* out = nullptr) {
    const bloomwire_options all = how.c_options();
    detail::report(bloomwire_hasher_init(&handle_, &all), out);
  }

  /// After a failure the digest means nothing, and must not be used.
  [[nodiscard]] bloomwire::digest digest(key whole, status* out = nullptr) const {
    using of = detail::operation<bloomwire_hasher_digest, bloomwire_hasher_digest_u64, nullptr>;
    bloomwire::digest made{};
    detail::report(of::call(&handle_, whole, &made), out);
    return made;
  }
  template <class Key, detail::when<detail::is_custom<Key>> = 0>
  [[nodiscard]] bloomwire::digest digest(const Key& whole, status* out = nullptr) const {
    return digest(key_of<Key>{}(whole), out);
  }

  template <class Tuple, detail::when<detail::is_tuple<Tuple> && !detail::is_custom<Tuple>> = 0>
  [[nodiscard]] bloomwire::digest digest(const Tuple& parts, status* out = nullptr) const {
    bloomwire::digest made{};
    detail::report(detail::digest_tuple(&handle_, parts, &made), out);
    return made;
  }

  /// The digest of the key that the parts make when joined: `digest_parts({tenant, "/", id})`.
  template <std::size_t Count>
  [[nodiscard]] bloomwire::digest digest_parts(const key (&parts)[Count],
                                               status* out = nullptr) const {
    bloomwire_slice slices[Count];
    for (std::size_t i = 0; i < Count; ++i) slices[i] = {parts[i].data(), parts[i].size()};
    return detail::output<bloomwire::digest>(out, bloomwire_hasher_digest_parts, &handle_, slices,
                                             Count);
  }

  friend bool operator==(const hasher& a, const hasher& b) noexcept {
    return bloomwire_hasher_compare(&a.handle_, &b.handle_) == BLOOMWIRE_OK;
  }
  friend bool operator!=(const hasher& a, const hasher& b) noexcept { return !(a == b); }

  /// For calls to the C functions.
  [[nodiscard]] const bloomwire_hasher* c_handle() const noexcept { return &handle_; }

 private:
  friend class concurrent;
  friend class filter_base;
  explicit hasher(const bloomwire_hasher& handle) noexcept : handle_(handle) {}

  bloomwire_hasher handle_;
};

}  // namespace BLOOMWIRE_DETAIL_MODE
}  // namespace bloomwire

#endif
