// The parameter types that keys and bytes convert to, and how ranges become batches.

#ifndef BLOOMWIRE_KEYS_HPP
#define BLOOMWIRE_KEYS_HPP

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string_view>
#include <type_traits>
#include <utility>

#include "status.hpp"

namespace bloomwire {
inline namespace BLOOMWIRE_DETAIL_MODE {

/// A key's hash. It stands for the key only in filters whose hasher equals the one that made it.
using digest = bloomwire_digest;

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

/// Whatever converts to `bytes`, or an integer. Equal integers are one key, whatever their types.
class key {
 public:
  constexpr key(const void* data, std::size_t size) noexcept : bytes_(data, size) {}

  template <class T, detail::when<std::is_convertible_v<const T&, bytes>> = 0>
  constexpr key(const T& all) noexcept : bytes_(all) {}

  template <class T, detail::when<detail::is_integer<T>> = 0>
  constexpr key(T value) noexcept : bytes_(nullptr, sizeof integer_), is_integer_(true) {
    for (std::size_t i = 0; i < sizeof integer_; ++i) {
      integer_[i] = static_cast<std::uint8_t>(static_cast<std::uint64_t>(value) >> 8 * i);
    }
  }

  [[nodiscard]] const std::uint8_t* data() const noexcept {
    return is_integer_ ? integer_ : bytes_.data();
  }
  [[nodiscard]] constexpr std::size_t size() const noexcept { return bytes_.size(); }

 private:
  bytes bytes_;
  std::uint8_t integer_[8] = {};
  bool is_integer_ = false;
};

namespace detail {

/// The keys in one C call, and on the stack: 32-bit CPUs tend to have little of it.
constexpr std::size_t batch_size = sizeof(void*) < 8 ? 32 : 1024;

/// Whether an element stays where it is when the iterator moves on.
template <class It, class = void>
constexpr bool is_stable = false;
template <class It>
constexpr bool is_stable<It, std::void_t<typename std::iterator_traits<It>::iterator_category>> =
    std::is_lvalue_reference_v<decltype(*std::declval<It&>())> &&
    std::is_base_of_v<std::forward_iterator_tag,
                      typename std::iterator_traits<It>::iterator_category>;

template <class T>
auto batch_item(const T& value) noexcept {
  if constexpr (is_integer<T>) {
    return static_cast<std::uint64_t>(value);
  } else if constexpr (std::is_same_v<T, digest>) {
    return value;
  } else {
    const bytes all = value;
    return bloomwire_slice{all.data(), all.size()};
  }
}

inline bloomwire_keys batch_of(const std::uint64_t* items, std::size_t count) noexcept {
  return bloomwire_keys_u64(items, count);
}
inline bloomwire_keys batch_of(const digest* items, std::size_t count) noexcept {
  return bloomwire_keys_digests(items, count);
}
inline bloomwire_keys batch_of(const bloomwire_slice* items, std::size_t count) noexcept {
  return bloomwire_keys_slices(items, count);
}

/// Hands all of a range to `take`, in order and in at least one batch.
template <class Range, class Take>
void for_each_batch(Range& keys, Take take) {
  using std::begin;
  using Iterator = decltype(begin(keys));
  using Item = decltype(batch_item(*std::declval<Iterator&>()));
  constexpr bool can_wait = !std::is_same_v<Item, bloomwire_slice> || is_stable<Iterator>;
  constexpr std::size_t room = can_wait ? batch_size : 1;

  Item items[room];
  items[0] = Item{};
  std::size_t count = 0;
  for (auto&& each : keys) {
    items[count++] = batch_item(each);
    if (count == room) take(batch_of(items, std::exchange(count, std::size_t{0})));
  }
  take(batch_of(items, count));
}

/// Gives batches to `call` until it fails.
template <class Range, class Call>
void run_batches(Range& keys, status* out, Call call) {
  bloomwire_status code = BLOOMWIRE_OK;
  for_each_batch(keys, [&](const bloomwire_keys& batch) {
    if (code == BLOOMWIRE_OK) code = call(&batch);
  });
  report(code, out);
}

/// The same, and writes for each key whether its answer was `wanted`. Keys past a failure get
/// `BLOOMWIRE_MAYBE`, so that no result is left unwritten.
template <class Range, class Output, class Call>
Output answer_batches(Range& keys, Output results, int wanted, status* out, Call call) {
  bloomwire_status code = BLOOMWIRE_OK;
  for_each_batch(keys, [&](const bloomwire_keys& batch) {
    std::uint8_t answers[batch_size];
    if (code == BLOOMWIRE_OK) {
      code = call(&batch, answers);
    } else {
      std::fill_n(answers, batch.count, std::uint8_t{BLOOMWIRE_MAYBE});
    }
    results = std::transform(answers, answers + batch.count, std::move(results),
                             [wanted](int answer) { return answer == wanted; });
  });
  report(code, out);
  return results;
}

}  // namespace detail
}  // namespace BLOOMWIRE_DETAIL_MODE
}  // namespace bloomwire

#endif
