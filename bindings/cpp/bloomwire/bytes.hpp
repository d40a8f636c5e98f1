// The parameter types for bytes, memory and paths.

#ifndef BLOOMWIRE_BYTES_HPP
#define BLOOMWIRE_BYTES_HPP

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string_view>
#include <type_traits>
#include <utility>

#include "status.hpp"

namespace bloomwire {
inline namespace BLOOMWIRE_DETAIL_MODE {
namespace detail {

template <bool Condition>
using when = std::enable_if_t<Condition, int>;

template <class T>
using bare = std::remove_cv_t<std::remove_reference_t<T>>;

template <class T, class... Types>
constexpr bool is_any = (std::is_same_v<T, Types> || ...);

/// `char`, and the type of UTF-8 literals.
template <class T>
constexpr bool is_text = is_any<T, char, decltype(u8'a')>;

template <class T>
constexpr bool is_byte = is_text<T> || is_any<T, signed char, unsigned char, std::byte>;

/// Characters are left out: their sign and width differ between platforms.
template <class T>
constexpr bool is_integer =
    is_any<T, signed char, short, int, long, long long, unsigned char, unsigned short, unsigned,
           unsigned long, unsigned long long>;

/// What a contiguous container holds, or void for any other type.
template <class T, class = void>
struct contents {
  using type = void;
};
template <class T>
struct contents<T, std::void_t<decltype(std::data(std::declval<T&>())),
                               decltype(std::size(std::declval<T&>()))>> {
  using type = std::remove_pointer_t<decltype(std::data(std::declval<T&>()))>;
};
template <class T>
using element = std::remove_cv_t<typename contents<T>::type>;

/// A literal, or a pointer to text that ends at a NUL.
template <class T>
constexpr bool is_c_string = std::is_pointer_v<std::decay_t<T>> &&
                             is_text<bare<std::remove_pointer_t<std::decay_t<T>>>>;

/// The length of such text. An array that holds no NUL counts whole. A null pointer is not the
/// empty key: it gets a length, for the library to refuse.
template <class T>
constexpr std::size_t text_length(const T& text) noexcept {
  using traits = std::char_traits<bare<decltype(*text)>>;
  if constexpr (std::extent_v<T> != 0) {
    const auto* end = traits::find(text, std::extent_v<T>, {});
    return end != nullptr ? static_cast<std::size_t>(end - text) : std::extent_v<T>;
  } else {
    const auto* start = text;
    return start != nullptr ? traits::length(start) : 1;
  }
}

/// A pointer, `span` or `string_view`: something that owns no bytes.
template <class T, class = void>
constexpr bool is_view = std::is_pointer_v<T>;
template <class T>
constexpr bool is_view<T, std::void_t<typename T::element_type>> = true;
template <class Char>
constexpr bool is_view<std::basic_string_view<Char>, void> = true;

/// Whether the bytes outlive the expression: those of a named object, or of a temporary view.
template <class T>
constexpr bool lasts = std::is_lvalue_reference_v<T> || is_view<bare<T>>;

}  // namespace detail

/// Bytes that are read during one call: a string, `string_view`, `vector`, `array` or `span` of
/// one-byte elements, or `{pointer, length}`. A `char` pointer or array ends at its NUL.
class bytes {
 public:
  constexpr bytes(const void* data, std::size_t size) noexcept : data_(data), size_(size) {}

  template <class T,
            detail::when<detail::is_byte<detail::element<const T>> && !detail::is_c_string<T>> = 0>
  constexpr bytes(const T& all) noexcept : bytes(std::data(all), std::size(all)) {}

  template <class T, detail::when<detail::is_c_string<T>> = 0>
  constexpr bytes(const T& text) noexcept : bytes(text, detail::text_length(text)) {}

  [[nodiscard]] const std::uint8_t* data() const noexcept {
    return static_cast<const std::uint8_t*>(data_);
  }
  [[nodiscard]] constexpr std::size_t size() const noexcept { return size_; }
  [[nodiscard]] const std::uint8_t* begin() const noexcept { return data(); }
  [[nodiscard]] const std::uint8_t* end() const noexcept { return data() + size_; }

 private:
  const void* data_;
  std::size_t size_;
};

/// Bytes that must outlive the filter. A temporary string or vector does not compile.
class borrowed : public bytes {
 public:
  constexpr borrowed(const void* data, std::size_t size) noexcept : bytes(data, size) {}

  template <class T, detail::when<std::is_convertible_v<T, bytes> &&
                                  (detail::lasts<T> || std::is_same_v<T, bytes>)> = 0>
  constexpr borrowed(T&& all) noexcept : bytes(all) {}
};

/// Memory to write to: a whole array or container of bytes or integers, or `{pointer, length}`.
class buffer {
 public:
  constexpr buffer(void* data, std::size_t size) noexcept : data_(data), size_(size) {}

  template <class T, class Element = typename detail::contents<T>::type,
            detail::when<(detail::is_byte<Element> || detail::is_integer<Element>) &&
                         detail::lasts<T>> = 0>
  constexpr buffer(T&& all) noexcept : buffer(std::data(all), std::size(all) * sizeof(Element)) {}

  [[nodiscard]] constexpr void* data() const noexcept { return data_; }
  [[nodiscard]] constexpr std::size_t size() const noexcept { return size_; }

 private:
  void* data_;
  std::size_t size_;
};

/// A file's name: a C string, `std::string` or POSIX `std::filesystem::path`.
class path {
 public:
  path(const char* name) noexcept : name_(name) {}
  template <class T, class = decltype(std::declval<const T&>().c_str())>
  path(const T& name) noexcept : name_(name.c_str()) {}

  [[nodiscard]] const char* c_str() const noexcept { return name_; }

 private:
  const char* name_;
};

}  // namespace BLOOMWIRE_DETAIL_MODE
}  // namespace bloomwire

#endif
