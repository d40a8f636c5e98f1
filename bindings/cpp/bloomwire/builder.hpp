// Static filters, which are made from all their keys at once.

#ifndef BLOOMWIRE_BUILDER_HPP
#define BLOOMWIRE_BUILDER_HPP

#include "filter.hpp"

namespace bloomwire {
inline namespace BLOOMWIRE_DETAIL_MODE {
namespace detail {

/// A builder, and the hasher that its tuples need.
struct building {
  bloomwire_builder* builder;
  const bloomwire_hasher* hasher;
};

inline bloomwire_status hasher_of(bloomwire_hasher* out, const building* both) noexcept {
  return hasher_of(out, both->hasher);
}

/// Puts keys on one of a builder's two lists.
template <auto OfBytes, auto OfNumber, auto OfDigest, auto Batch>
struct list_calls {
  template <auto Call, class... Inputs>
  static bloomwire_status to(building* both, Inputs... inputs) {
    return Call(both->builder, inputs...);
  }
  using single = operation<to<OfBytes, const void*, std::size_t>, to<OfNumber, std::uint64_t>,
                           to<OfDigest, digest>>;

  template <class Key>
  static void one(building both, const Key& given, status* out) {
    report(single::call(&both, given), out);
  }
  template <class Range>
  static void all(building both, Range& keys, status* out) {
    run_batches<single, to<Batch, const bloomwire_keys*>>(&both, keys, out);
  }
};

}  // namespace detail

/// Collects keys, in any order and with any repeats, for a static filter. It takes keys in every
/// form that a filter does. After a failed batch, some of its keys may have been taken.
class builder {
  using members = detail::list_calls<bloomwire_builder_insert, bloomwire_builder_insert_u64,
                                     bloomwire_builder_insert_digest, bloomwire_builder_insert_batch>;
  using strangers = detail::list_calls<bloomwire_builder_exclude, bloomwire_builder_exclude_u64,
                                       bloomwire_builder_exclude_digest, bloomwire_builder_exclude_batch>;

 public:
  /// Other keys than those given will pass at false-positive rate `rate`, or less.
  explicit builder(double rate, const options& how = {}, status* out = nullptr)
      : hasher_(how, out) {
    const bloomwire_options all = how.c_options();
    detail::report(bloomwire_builder_create(c_handle(), rate, &all), out);
  }

  /// For the next version of a static filter. Give the builder both whole lists as they are today.
  /// It keeps the base of `old` and adds an amendment, so a patch from `old` is small.
  [[nodiscard]] static builder amending(const filter_base& old, status* out = nullptr) {
    builder made(old.hasher());
    detail::report(bloomwire_builder_create_amending(made.c_handle(), old.c_handle()), out);
    return made;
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
    members::one(both(), member, out);
  }
  template <class Range = std::initializer_list<key>>
  void insert_batch(Range&& keys, status* out = nullptr) {
    members::all(both(), keys, out);
  }
  template <class It>
  void insert_batch(It first, It last, status* out = nullptr) {
    insert_batch(detail::between<It>{first, last}, out);
  }

  /// Keys that must test absent. One that is a member too gives `BLOOMWIRE_ERROR_CONFLICT`: at once
  /// if the members came first and were not spilled, and else from `build`.
  template <class Key = key>
  void exclude(const Key& stranger, status* out = nullptr) {
    strangers::one(both(), stranger, out);
  }
  template <class Range = std::initializer_list<key>>
  void exclude_batch(Range&& keys, status* out = nullptr) {
    strangers::all(both(), keys, out);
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
  explicit builder(const hasher& same) noexcept : hasher_(same) {}
  detail::building both() noexcept { return {c_handle(), hasher_.c_handle()}; }

  detail::owner<bloomwire_builder, bloomwire_builder_free> handle_;
  hasher hasher_;
};

}  // namespace BLOOMWIRE_DETAIL_MODE
}  // namespace bloomwire

#endif
