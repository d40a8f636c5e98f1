// The parameter type that keys convert to.

#ifndef BLOOMWIRE_KEYS_HPP
#define BLOOMWIRE_KEYS_HPP

#include "bytes.hpp"

namespace bloomwire {
inline namespace BLOOMWIRE_DETAIL_MODE {

/// A key's hash. It stands for the key only in filters whose hasher equals the one that made it.
using digest = bloomwire_digest;

/// Specialise this to make your own type a key. Its `operator()` takes a `const T&`, and returns
/// an integer or anything that converts to `bytes`, which must be the same on every platform.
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

/// What stands for a key without converting to `key`.
template <class T>
constexpr bool is_indirect = is_custom<T> || std::is_same_v<T, digest>;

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

/// One C operation, as its functions for bytes, an integer and a digest.
template <auto OfBytes, auto OfNumber, auto OfDigest>
struct operation {
  template <class Handle, class T, class... Rest>
  BLOOMWIRE_DETAIL_INLINE static bloomwire_status call(Handle* handle, const T& value, Rest... rest) {
    if constexpr (std::is_same_v<T, digest>) {
      return OfDigest(handle, value, rest...);
    } else if constexpr (is_custom<T>) {
      return call(handle, key_of<T>{}(value), rest...);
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
