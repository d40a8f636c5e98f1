// A filter whose kind and hash are known when compiling, so that single calls are inlined.

#ifndef BLOOMWIRE_BLOCKED_FILTER_HPP
#define BLOOMWIRE_BLOCKED_FILTER_HPP

#include "filter.hpp"
#include "hashes.hpp"

namespace bloomwire {
inline namespace BLOOMWIRE_DETAIL_MODE {

/// A blocked filter whose `insert` and `contains` are inlined, with the vector instructions that
/// the compiler has on. Its answers and bytes are those of a `filter`. Opening a file of another
/// kind or hash is an error. The library takes the keys that a key rule may change, such as text
/// that spells a number.
template <hash Function = hash::siphash13>
class blocked_filter : public filter_base {
  using calls = detail::plain_calls;

 public:
  /// Not open.
  blocked_filter() noexcept : filter_base(relink) {}

  /// An empty filter on the heap, for `keys` keys at false-positive rate `rate`.
  blocked_filter(std::uint64_t keys, double rate, status* out = nullptr)
      : blocked_filter(keys, rate, options(), out) {}

  /// The same with a seed, secret or key rules. It is an error for `how` to name another hash.
  blocked_filter(std::uint64_t keys, double rate, options how, status* out = nullptr)
      : blocked_filter() {
    const bloomwire::geometry shape = plan(bloomwire::kind::blocked, keys, rate, out);
    if (out != nullptr && !out->ok()) return;
    if (how.c_options().hash == BLOOMWIRE_HASH_DEFAULT) how.hash(Function);
    adopt(filter(shape, how, out), how.c_options().secret, out);
  }

  /// Takes over a filter from any of `filter`'s constructors, and leaves one that it refuses as it
  /// was. One that is external or has a secret goes on calling the library.
  explicit blocked_filter(filter&& any, status* out = nullptr) : blocked_filter() {
    detail::report(any.is_open() ? BLOOMWIRE_OK : BLOOMWIRE_ERROR_INVALID_HANDLE, out);
    adopt(std::move(any), nullptr, out);
  }

  // These are `filter`'s.
  [[nodiscard]] static blocked_filter load(path file, const std::optional<secret>& key = {},
                                           status* out = nullptr) {
    return opened(filter::load(file, key, out), key, out);
  }
  [[nodiscard]] static blocked_filter map(path file, const std::optional<secret>& key = {},
                                          status* out = nullptr) {
    return opened(filter::map(file, key, out), key, out);
  }
  [[nodiscard]] static blocked_filter from_bytes(bytes file, const std::optional<secret>& key = {},
                                                 status* out = nullptr) {
    return opened(filter::from_bytes(file, key, out), key, out);
  }
  [[nodiscard]] static blocked_filter view(borrowed file, const std::optional<secret>& key = {},
                                           status* out = nullptr) {
    return opened(filter::view(file, key, out), key, out);
  }

  /// A copy is writable and on the heap, wherever its source is.
  blocked_filter(const blocked_filter& other) : blocked_filter() {
    if (other.is_open()) take(filter::copy(other), other);
  }
  blocked_filter& operator=(const blocked_filter& other) {
    return this == &other ? *this : *this = blocked_filter(other);
  }
  blocked_filter(blocked_filter&& other) noexcept : blocked_filter() { *this = std::move(other); }
  blocked_filter& operator=(blocked_filter&& other) noexcept {
    take(std::move(other), other);
    other.link();
    return *this;
  }

  [[nodiscard]] BLOOMWIRE_DETAIL_INLINE bool contains(key wanted,
                                                      status* out = nullptr) const noexcept {
    return detail::maybe(probe(*this, wanted), out);
  }
  template <class Key, detail::when<detail::is_indirect<Key>> = 0>
  [[nodiscard]] bool contains(const Key& wanted, status* out = nullptr) const
      noexcept(!detail::is_custom<Key>) {
    return detail::maybe(probe(*this, detail::resolved(wanted)), out);
  }

  BLOOMWIRE_DETAIL_INLINE bool insert(key added, status* out = nullptr) {
    return detail::report(probe(*this, added), out) == BLOOMWIRE_ABSENT;
  }
  template <class Key, detail::when<detail::is_indirect<Key>> = 0>
  bool insert(const Key& added, status* out = nullptr) {
    return detail::report(probe(*this, detail::resolved(added)), out) == BLOOMWIRE_ABSENT;
  }

 private:
  static blocked_filter opened(filter any, const std::optional<secret>& key, status* out) {
    blocked_filter made;
    made.adopt(std::move(any), detail::data_of(key), out);
    return made;
  }

  /// `key` is the secret that `any` was given, or null. If `any` is not open, that is reported
  /// already.
  void adopt(filter&& any, const std::uint8_t* key, status* out) {
    const bloomwire_info all = any.info();
    if (!any.is_open()) return;
    if (all.geometry.kind != BLOOMWIRE_KIND_BLOCKED) {
      detail::report(BLOOMWIRE_ERROR_MISMATCH_KIND, out);
    } else if (all.hash != static_cast<std::uint32_t>(Function)) {
      detail::report(BLOOMWIRE_ERROR_MISMATCH_HASH, out);
    } else {
      filter_base::operator=(std::move(any));
      hash_.start(all.seed, key);
      can_hash_ = !all.has_secret || key != nullptr;
      link();
    }
  }

  /// Takes over `source`, which hashes as `like` does.
  void take(filter_base&& source, const blocked_filter& like) noexcept {
    filter_base::operator=(std::move(source));
    hash_ = like.hash_;
    can_hash_ = like.can_hash_;
    link();
  }

  static void relink(filter_base& self) noexcept { static_cast<blocked_filter&>(self).link(); }

  /// Finds the lines, unless the filter needs the library.
  void link() noexcept {
    const bloomwire_info all = info();
    direct_ = {};
    if (!can_hash_ || all.payload_len == 0 || !detail::has_plain_keys(all)) return;
    // Only a writable handle accepts an empty batch.
    const bloomwire_keys none = bloomwire_keys_u64(nullptr, 0);
    is_writable_ = calls::insert_batch(handle(), &none) == BLOOMWIRE_OK;
    hashes_ = all.geometry.hashes;
    const std::size_t only = all.key_length;
    least_ = std::max(hash_.least, only);
    const std::size_t end = std::min(hash_.most, only != 0 ? only : SIZE_MAX) + 1;
    lengths_ = end > least_ ? end - least_ : 0;
    direct_.first = static_cast<std::uint8_t*>(const_cast<void*>(all.payload));
    direct_.count = all.payload_len / 64;
    direct_.usual_to_read = hashes_ == 8 ? direct_.count : 0;
    direct_.usual_to_write = is_writable_ ? direct_.usual_to_read : 0;
  }

  bool hashes_inline(std::size_t size) const noexcept {
    return Function == hash::mix64 ? size == 8 : size - least_ < lengths_;
  }

  // In all that follows, a const `Self` queries and any other inserts.

  template <class Self>
  BLOOMWIRE_DETAIL_INLINE static bloomwire_status probe(Self& self, const key& whole) noexcept {
    return whole.visit(
        [&self](std::uint64_t number) BLOOMWIRE_DETAIL_LAMBDA {
          const bool as_it_is = Function == hash::mix64 || !bwi_may_be_spelling_u64(number);
          return probe_parts(self, self.hashes_inline(8) && as_it_is, number);
        },
        [&self](const std::uint8_t* data, std::size_t size) BLOOMWIRE_DETAIL_LAMBDA {
          const bool suits =
              data != nullptr && self.hashes_inline(size) && !bwi_may_be_spelling(data, size);
          return probe_parts(self, suits, data, size);
        });
  }

  template <class Self, class Digest, detail::when<std::is_same_v<Digest, digest>> = 0>
  static bloomwire_status probe(Self& self, Digest hashed) noexcept {
    return is_direct(self) ? probe_line(self, hashed.opaque, self.direct_.count, self.hashes_)
                           : call_library(self, hashed);
  }

  template <class Self, class... Parts>
  BLOOMWIRE_DETAIL_INLINE static bloomwire_status probe_parts(Self& self, bool suits,
                                                              Parts... parts) noexcept {
    const auto& lines = self.direct_;
    const std::size_t count = std::is_const_v<Self> ? lines.usual_to_read : lines.usual_to_write;
    if (BWI_LIKELY(count != 0 && suits)) return probe_line(self, self.hash_.of(parts...), count, 8);
    return probe_unusual(self, suits, parts...);
  }

  template <class Self, class... Parts>
  BLOOMWIRE_DETAIL_CALLED static bloomwire_status probe_unusual(Self& self, bool suits,
                                                                Parts... parts) noexcept {
    if (!suits || !is_direct(self)) return call_library(self, key(parts...));
    return probe_line(self, self.hash_.of(parts...), self.direct_.count, self.hashes_);
  }

  template <class Self>
  static bool is_direct(Self& self) noexcept {
    return self.direct_.count != 0 && (std::is_const_v<Self> || self.is_writable_);
  }

  template <class Self>
  BLOOMWIRE_DETAIL_INLINE static bloomwire_status probe_line(Self& self, std::uint64_t hashed,
                                                             std::size_t count,
                                                             unsigned hashes) noexcept {
    std::uint8_t* const line = self.direct_.first + bwi_line_at(hashed, count);
    BWI_ASSUME(line != nullptr);
    const auto low = static_cast<std::uint32_t>(hashed);
    return bwi_probe_line(line, std::is_const_v<Self> ? nullptr : line, low, hashes) != 0;
  }

  template <class Self, class Key>
  static bloomwire_status call_library(Self& self, const Key& whole) noexcept {
    using operation = std::conditional_t<std::is_const_v<Self>, calls::contains, calls::insert>;
    return operation::call(self.handle(), whole);
  }

  /// The lines that are probed without the library. Counts of 0 send a call there.
  struct {
    std::uint8_t* first;
    std::size_t count;
    /// The same, where the filter has 8 hashes and may be read, or written.
    std::size_t usual_to_read, usual_to_write;
  } direct_ = {};
  detail::inline_hash<Function> hash_;
  /// The key lengths that both the filter's rule and `hash_` take: this many, from the least on.
  std::size_t least_ = 0, lengths_ = 0;
  unsigned hashes_ = 0;
  bool is_writable_ = false;
  /// False if the filter has a secret that `hash_` was never given.
  bool can_hash_ = false;
};

}  // namespace BLOOMWIRE_DETAIL_MODE
}  // namespace bloomwire

#endif
