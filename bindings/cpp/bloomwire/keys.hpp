// The parameter type that keys convert to.

#ifndef BLOOMWIRE_KEYS_HPP
#define BLOOMWIRE_KEYS_HPP

#include <charconv>
#include <tuple>

#include "bytes.hpp"

namespace bloomwire {
inline namespace BLOOMWIRE_DETAIL_MODE {

/// A key's hash. It stands for the key only in filters whose hasher equals the one that made it.
using digest = bloomwire_digest;

/// Specialise this to make your own type a key. Its `operator()` takes a `const T&`, and returns
/// an integer, a `std::tuple` or anything that converts to `bytes`, which must be the same on every
/// platform.
template <class T>
struct key_of {};

namespace detail {

/// An integer, or an enum over one. `std::byte` is an enum too, but it is a part of a key.
template <class T, bool = std::is_enum_v<T>>
constexpr bool is_number = is_integer<T>;
template <class T>
constexpr bool is_number<T, true> = is_integer<std::underlying_type_t<T>> && !is_byte<T>;

template <class T>
constexpr bool is_custom = std::is_invocable_v<key_of<T>, const T&>;

/// A key of several parts.
template <class T>
constexpr bool is_tuple = false;
template <class... Parts>
constexpr bool is_tuple<std::tuple<Parts...>> = true;
template <class First, class Second>
constexpr bool is_tuple<std::pair<First, Second>> = true;

/// What stands for a key without converting to `key`.
template <class T>
constexpr bool is_indirect = is_custom<T> || is_tuple<T> || std::is_same_v<T, digest>;

}  // namespace detail

/// Whatever converts to `bytes`, an integer or an enum. Equal numbers are one key, whatever their
/// types.
class key {
 public:
  constexpr key(const void* data, std::size_t size) noexcept : bytes_(data, size) {}

  template <class T, detail::when<std::is_convertible_v<const T&, bytes>> = 0>
  constexpr key(const T& all) noexcept : bytes_(all) {}

  template <class T, detail::when<detail::is_number<T> && !detail::is_custom<T>> = 0>
  constexpr key(T value) noexcept
      : bytes_(nullptr, sizeof spelt_), number_(static_cast<std::uint64_t>(value)), is_number_(true) {
    for (std::size_t i = 0; i < sizeof spelt_; ++i) {
      spelt_[i] = static_cast<std::uint8_t>(number_ >> 8 * i);
    }
  }

  [[nodiscard]] const std::uint8_t* data() const noexcept {
    return is_number_ ? spelt_ : bytes_.data();
  }
  [[nodiscard]] constexpr std::size_t size() const noexcept { return bytes_.size(); }

  /// For the wrapper's own use: calls `on_number(number)` or `on_bytes(data, size)`.
  template <class OnNumber, class OnBytes>
  BLOOMWIRE_DETAIL_INLINE auto visit(OnNumber on_number, OnBytes on_bytes) const {
    return is_number_ ? on_number(number_) : on_bytes(bytes_.data(), bytes_.size());
  }

 private:
  bytes bytes_;
  std::uint64_t number_ = 0;
  std::uint8_t spelt_[8] = {};
  bool is_number_ = false;
};

namespace detail {

inline bloomwire_status hasher_of(bloomwire_hasher* out, const bloomwire_hasher* same) noexcept {
  return *out = *same, BLOOMWIRE_OK;
}
inline bloomwire_status hasher_of(bloomwire_hasher* out, const bloomwire_filter* filter) noexcept {
  return bloomwire_hasher_of(out, filter);
}
inline bloomwire_status hasher_of(bloomwire_hasher* out, const bloomwire_concurrent* of) noexcept {
  return bloomwire_concurrent_hasher(out, of);
}

/// A filter of text takes an integer part as its text, since the other parts may need the rule.
template <class Part>
bloomwire_status digest_part(const bloomwire_hasher& hasher, const Part& part, digest* out) {
  if constexpr (is_custom<Part>) {
    return digest_part(hasher, key_of<Part>{}(part), out);
  } else if constexpr (std::is_enum_v<Part> && is_number<Part>) {
    return digest_part(hasher, static_cast<std::underlying_type_t<Part>>(part), out);
  } else if constexpr (is_integer<Part>) {
    const auto code = bloomwire_hasher_digest_u64(&hasher, static_cast<std::uint64_t>(part), out);
    if (code != BLOOMWIRE_ERROR_INTEGER_AS_TEXT) return code;
    char text[20];
    const char* const end = std::to_chars(text, std::end(text), part).ptr;
    return bloomwire_hasher_digest(&hasher, text, static_cast<std::size_t>(end - text), out);
  } else {
    const bytes all = part;
    return bloomwire_hasher_digest(&hasher, all.data(), all.size(), out);
  }
}

template <class Handle, class Tuple>
bloomwire_status digest_tuple(const Handle* handle, const Tuple& parts, digest* out) {
  bloomwire_hasher hasher;
  bloomwire_status code = hasher_of(&hasher, handle);
  [[maybe_unused]] const auto join = [&](const auto& part) {
    digest next{};
    if (code >= 0) code = digest_part(hasher, part, &next);
    if (code >= 0) code = bloomwire_hasher_join(&hasher, out, &next, 1);
  };
  std::apply(
      [&](const auto& first, const auto&... others) {
        if (code >= 0) code = digest_part(hasher, first, out);
        (join(others), ...);
      },
      parts);
  return code;
}

/// One C operation, as its functions for bytes, an integer and a digest.
template <auto OfBytes, auto OfNumber, auto OfDigest>
struct operation {
  template <class Handle, class T, class... Rest>
  BLOOMWIRE_DETAIL_INLINE static bloomwire_status call(Handle* handle, const T& value, Rest... rest) {
    if constexpr (std::is_same_v<T, digest>) {
      return OfDigest(handle, value, rest...);
    } else if constexpr (is_custom<T>) {
      return call(handle, key_of<T>{}(value), rest...);
    } else if constexpr (is_tuple<T>) {
      digest whole{};
      const bloomwire_status code = digest_tuple(handle, value, &whole);
      return code < 0 ? code : OfDigest(handle, whole, rest...);
    } else {
      return key(value).visit(
          [&](std::uint64_t number) { return OfNumber(handle, number, rest...); },
          [&](const void* data, std::size_t size) { return OfBytes(handle, data, size, rest...); });
    }
  }
};

}  // namespace detail
}  // namespace BLOOMWIRE_DETAIL_MODE
}  // namespace bloomwire

#endif
