// Static filters, which are made from all their keys at once.

#ifndef BLOOMWIRE_BUILDER_HPP
#define BLOOMWIRE_BUILDER_HPP

#include "filter.hpp"

namespace bloomwire {
inline namespace BLOOMWIRE_DETAIL_MODE {
namespace detail {

/// Puts keys on one of a builder's two lists.
template <auto OfBytes, auto Batch>
struct list_calls {
  static bloomwire_status of_number(bloomwire_builder* to, std::uint64_t number) {
    const bloomwire_keys one = bloomwire_keys_u64(&number, 1);
    return Batch(to, &one);
  }
  static bloomwire_status of_digest(bloomwire_builder* to, digest hashed) {
    const bloomwire_keys one = bloomwire_keys_digests(&hashed, 1);
    return Batch(to, &one);
  }
  using one = operation<OfBytes, of_number, of_digest>;

  template <class Range>
  static void all(bloomwire_builder* to, Range& keys, status* out) {
    run_batches<one, Batch>(to, keys, out);
  }
};

}  // namespace detail

/// Collects keys, in any order and with any repeats, for a static filter. It takes keys in every
/// form that a filter does. After a failed batch, some of its keys may have been taken.
class builder {
  using members = detail::list_calls<bloomwire_builder_insert, bloomwire_builder_insert_batch>;
  using strangers = detail::list_calls<bloomwire_builder_exclude, bloomwire_builder_exclude_batch>;

 public:
  /// Other keys than those given will pass at false-positive rate `rate`, or less.
  explicit builder(double rate, const options& how = {}, status* out = nullptr)
      : hasher_(how, out) {
    const bloomwire_options all = how.c_options();
    detail::report(bloomwire_builder_create(c_handle(), rate, &all), out);
  }

  /// The default, 0, is one for each core. The filter's bytes are the same for any.
  void set_threads(std::uint32_t threads, status* out = nullptr) {
    detail::report(bloomwire_builder_set_threads(c_handle(), threads), out);
  }
  /// Keeps digests past about `size` bytes of memory in nameless files in `directory`.
  void spill_to(path directory, std::uint64_t size, status* out = nullptr) {
    detail::report_file(bloomwire_builder_spill_to(c_handle(), directory.c_str(), size), out);
  }

  /// Keys that must test present.
  template <class Key = key>
  void insert(const Key& member, status* out = nullptr) {
    detail::report(members::one::call(c_handle(), member), out);
  }
  template <class Range = std::initializer_list<key>>
  void insert_batch(Range&& keys, status* out = nullptr) {
    members::all(c_handle(), keys, out);
  }
  template <class It>
  void insert_batch(It first, It last, status* out = nullptr) {
    insert_batch(detail::between<It>{first, last}, out);
  }

  /// Keys that must test absent. One that is a member too gives `BLOOMWIRE_ERROR_CONFLICT`: at once
  /// if the members came first and were not spilled, and else from `build`.
  template <class Key = key>
  void exclude(const Key& stranger, status* out = nullptr) {
    detail::report(strangers::one::call(c_handle(), stranger), out);
  }
  template <class Range = std::initializer_list<key>>
  void exclude_batch(Range&& keys, status* out = nullptr) {
    strangers::all(c_handle(), keys, out);
  }
  template <class It>
  void exclude_batch(It first, It last, status* out = nullptr) {
    exclude_batch(detail::between<It>{first, last}, out);
  }

  /// Right after such a conflict, whether `suspect` is the key that it was about.
  template <class Key = key>
  [[nodiscard]] bool is_conflict(const Key& suspect) const {
    digest found{};
    status hashing;
    return bloomwire_builder_conflict(c_handle(), &found) == 1 &&
           hasher_.digest(suspect, &hashing).opaque == found.opaque && hashing.ok();
  }

  /// A read-only filter on the heap. The builder keeps its keys.
  [[nodiscard]] filter build(status* out = nullptr) {
    filter made;
    detail::report_file(bloomwire_builder_build(c_handle(), made.c_handle()), out);
    return made;
  }

  /// For calls to the C functions.
  [[nodiscard]] bloomwire_builder* c_handle() noexcept { return handle_.get(); }
  [[nodiscard]] const bloomwire_builder* c_handle() const noexcept { return handle_.get(); }

 private:
  detail::owner<bloomwire_builder, bloomwire_builder_free> handle_;
  hasher hasher_;
};

}  // namespace BLOOMWIRE_DETAIL_MODE
}  // namespace bloomwire

#endif
