// The ways to make or open a filter.

#ifndef BLOOMWIRE_FILTER_HPP
#define BLOOMWIRE_FILTER_HPP

#include <optional>

#include "filter_base.hpp"

namespace bloomwire {
inline namespace BLOOMWIRE_DETAIL_MODE {

/// The one kind and hash that firmware links:
/// `parts{bloomwire_use_blocked(), bloomwire_use_siphash13()}`.
struct parts {
  const bloomwire_kind_part* kind;
  const bloomwire_hash_part* hash;
};

/// A filter of any kind: on the heap, in your memory, or read-only. One whose making failed is
/// not open, and answers with errors.
class filter : public filter_base {
 public:
  /// Not open.
  filter() noexcept = default;

  /// A copy is writable and on the heap, wherever its source is. `copy` reports to a `status`.
  filter(const filter& other) : filter(other.is_open() ? copy(other) : filter()) {}
  filter& operator=(const filter& other) { return this == &other ? *this : *this = filter(other); }
  filter(filter&&) noexcept = default;
  filter& operator=(filter&&) noexcept = default;

  /// An empty filter on the heap, for `keys` keys at false-positive rate `rate`.
  filter(std::uint64_t keys, double rate, status* out = nullptr) {
    detail::report(bloomwire_new(c_handle(), keys, rate), out);
  }

  /// An empty filter on the heap.
  explicit filter(const bloomwire::geometry& shape, const options& how = {},
                  status* out = nullptr) {
    const bloomwire_options all = how.c_options();
    detail::report(bloomwire_create(c_handle(), &shape, &all), out);
  }

  /// An empty elastic filter on the heap, which needs no size: it grows as keys arrive.
  [[nodiscard]] static filter elastic(double rate, status* out = nullptr) {
    return make(out, bloomwire_new_elastic, rate);
  }

  /// An empty filter in `memory`, which must outlive it. One that grows does so into what is spare.
  [[nodiscard]] static filter init(const bloomwire::geometry& shape, const options& how,
                                   buffer memory, status* out = nullptr) {
    const bloomwire_options all = how.c_options();
    return make(out, bloomwire_init, &shape, &all, memory.data(), memory.size());
  }
  [[nodiscard]] static filter init_with(parts only, const bloomwire::geometry& shape,
                                        const options& how, buffer memory, status* out = nullptr) {
    const bloomwire_options all = how.c_options();
    return make(out, bloomwire_init_with, only.kind, only.hash, &shape, &all, memory.data(),
                memory.size());
  }

  /// Checks a file and copies it to the heap.
  [[nodiscard]] static filter from_bytes(bytes file, const std::optional<secret>& key = {},
                                         status* out = nullptr) {
    return make(out, bloomwire_from_bytes, file.data(), file.size(), detail::data_of(key));
  }

  /// Checks a file and queries it in place.
  [[nodiscard]] static filter view(borrowed file, const std::optional<secret>& key = {},
                                   status* out = nullptr) {
    return make(out, bloomwire_view, file.data(), file.size(), detail::data_of(key));
  }
  [[nodiscard]] static filter view_with(parts only, borrowed file,
                                        const std::optional<secret>& key = {},
                                        status* out = nullptr) {
    return make(out, bloomwire_view_with, only.kind, only.hash, file.data(), file.size(),
                detail::data_of(key));
  }
  /// Skips the payload's CRC, so damage there can make a stored key test absent.
  [[nodiscard]] static filter view_unverified(borrowed file, const std::optional<secret>& key = {},
                                              status* out = nullptr) {
    return make(out, bloomwire_view_unverified, file.data(), file.size(), detail::data_of(key));
  }
  /// Queries a bare payload. With other parameters than it was built with, keys test absent.
  [[nodiscard]] static filter view_payload(const bloomwire::geometry& shape, const options& how,
                                           borrowed bare, status* out = nullptr) {
    const bloomwire_options all = how.c_options();
    return make(out, bloomwire_view_payload, &shape, &all, bare.data(), bare.size());
  }

  /// Checks the file at the start of `memory` and goes on with it in place, to take more keys.
  [[nodiscard]] static filter resume(buffer memory, const std::optional<secret>& key = {},
                                     status* out = nullptr) {
    return make(out, bloomwire_resume, memory.data(), memory.size(), detail::data_of(key));
  }
  [[nodiscard]] static filter resume_with(parts only, buffer memory,
                                          const std::optional<secret>& key = {},
                                          status* out = nullptr) {
    return make(out, bloomwire_resume_with, only.kind, only.hash, memory.data(), memory.size(),
                detail::data_of(key));
  }

  /// Checks a file that is not in memory, and queries it through `bool read(std::uint64_t offset,
  /// void* to, std::size_t len)`, a function object that must outlive the filter and not throw.
  template <class Read>
  [[nodiscard]] static filter external(Read& read, const std::optional<secret>& key = {},
                                       status* out = nullptr) {
    return make(out, bloomwire_external, call<Read>, context(read), detail::data_of(key));
  }
  template <class Read>
  [[nodiscard]] static filter external_with(parts only, Read& read,
                                            const std::optional<secret>& key = {},
                                            status* out = nullptr) {
    return make(out, bloomwire_external_with, only.kind, only.hash, call<Read>, context(read),
                detail::data_of(key));
  }

  /// Reads a file into the heap and checks it.
  [[nodiscard]] static filter load(path file, const std::optional<secret>& key = {},
                                   status* out = nullptr) {
    return open(out, bloomwire_load, file, key);
  }
  /// Maps a file read-only and checks it. It may be replaced by a rename, but not written to.
  [[nodiscard]] static filter map(path file, const std::optional<secret>& key = {},
                                  status* out = nullptr) {
    return open(out, bloomwire_map, file, key);
  }
  /// Skips the payload's CRC, so damage there can make a stored key test absent.
  [[nodiscard]] static filter map_unverified(path file, const std::optional<secret>& key = {},
                                             status* out = nullptr) {
    return open(out, bloomwire_map_unverified, file, key);
  }

  /// A writable copy on the heap.
  [[nodiscard]] static filter copy(const filter_base& source, status* out = nullptr) {
    return make(out, bloomwire_copy, source.c_handle());
  }

  /// The classic filter that gives a counting filter's answers, in a quarter of the bytes.
  [[nodiscard]] static filter to_classic(const filter_base& counting, status* out = nullptr) {
    return to_classic_in(counting, {nullptr, 0}, out);
  }
  [[nodiscard]] static filter to_classic_in(const filter_base& counting, buffer memory,
                                            status* out = nullptr) {
    return make(out, bloomwire_to_classic, counting.c_handle(), memory.data(), memory.size());
  }

  /// For calls to the C functions.
  using filter_base::c_handle;
  [[nodiscard]] bloomwire_filter* c_handle() noexcept { return handle(); }

 private:
  template <class Constructor, class... Inputs>
  static filter make(status* out, Constructor constructor, Inputs... inputs) {
    filter made;
    detail::report(constructor(made.c_handle(), inputs...), out);
    return made;
  }

  template <class Constructor>
  static filter open(status* out, Constructor constructor, path file,
                     const std::optional<secret>& key) {
    filter made;
    detail::report_file(constructor(made.c_handle(), file.c_str(), detail::data_of(key)), out);
    return made;
  }

  template <class Read>
  static void* context(Read& read) noexcept {
    return const_cast<std::remove_const_t<Read>*>(&read);
  }

  template <class Read>
  static std::int32_t call(void* read, std::uint64_t offset, void* to, std::size_t len) noexcept {
    static_assert(std::is_same_v<std::invoke_result_t<Read&, std::uint64_t, void*, std::size_t>, bool>,
                  "a read callback returns true on success");
    return (*static_cast<Read*>(read))(offset, to, len) ? 0 : 1;
  }
};

/// A filter that holds its own `Bytes` bytes and never allocates. It neither moves nor copies.
template <std::size_t Bytes>
class fixed_filter : public filter_base {
 public:
  /// Fails if `keys` keys at that rate need more than `Bytes`.
  fixed_filter(std::uint64_t keys, double rate, status* out = nullptr) {
    const bloomwire::geometry shape = plan(bloomwire::kind::by_rate, keys, rate, out);
    if (out == nullptr || out->ok()) {
      detail::report(bloomwire_init(c_handle(), &shape, nullptr, memory_, Bytes), out);
    }
  }

  explicit fixed_filter(const bloomwire::geometry& shape, const options& how = {},
                        status* out = nullptr) {
    const bloomwire_options all = how.c_options();
    detail::report(bloomwire_init(c_handle(), &shape, &all, memory_, Bytes), out);
  }

  BLOOMWIRE_DETAIL_INLINE fixed_filter(parts only, const bloomwire::geometry& shape,
                                       const options& how = {}, status* out = nullptr) {
    const bloomwire_options all = how.c_options();
    detail::report(
        bloomwire_init_with(c_handle(), only.kind, only.hash, &shape, &all, memory_, Bytes), out);
  }

  fixed_filter(const fixed_filter&) = delete;
  fixed_filter& operator=(const fixed_filter&) = delete;

  /// For calls to the C functions.
  using filter_base::c_handle;
  [[nodiscard]] bloomwire_filter* c_handle() noexcept { return handle(); }

 private:
  // On a cache line where CPUs have caches; smaller ones would only lose the padding.
  alignas(sizeof(void*) < 8 ? 8 : 64) std::uint8_t memory_[Bytes];
};

}  // namespace BLOOMWIRE_DETAIL_MODE
}  // namespace bloomwire

#endif
