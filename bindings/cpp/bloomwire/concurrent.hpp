// A filter that threads share.

#ifndef BLOOMWIRE_CONCURRENT_HPP
#define BLOOMWIRE_CONCURRENT_HPP

#include "filter.hpp"

namespace bloomwire {
inline namespace BLOOMWIRE_DETAIL_MODE {

/// A classic or blocked filter that any number of threads insert into and query without a lock.
/// A query or snapshot finds every key whose insert happens before it. Members that share a name
/// with `filter`'s work alike.
class concurrent {
 public:
  /// Not open.
  concurrent() noexcept = default;

  concurrent(std::uint64_t keys, double rate, status* out = nullptr) {
    const geometry shape = plan(kind::by_rate, keys, rate, out);
    if (out == nullptr || out->ok()) *this = concurrent(shape, {}, out);
  }

  explicit concurrent(const geometry& shape, const options& how = {}, status* out = nullptr) {
    const bloomwire_options all = how.c_options();
    detail::report(bloomwire_concurrent_create(handle_.get(), &shape, &all), out);
  }

  /// `memory` must be aligned like a `size_t`.
  [[nodiscard]] static concurrent init(const geometry& shape, const options& how, buffer memory,
                                       status* out = nullptr) {
    const bloomwire_options all = how.c_options();
    concurrent made;
    detail::report(
        bloomwire_concurrent_init(made.handle_.get(), &shape, &all, memory.data(), memory.size()),
        out);
    return made;
  }

  [[nodiscard]] bool contains(key wanted, status* out = nullptr) const noexcept {
    return detail::maybe(bloomwire_concurrent_contains(c_handle(), wanted.data(), wanted.size()), out);
  }

  template <class Range, class Output>
  Output contains_batch(Range&& keys, Output results, status* out = nullptr) const {
    return detail::answer_batches(
        keys, results, BLOOMWIRE_MAYBE, out, [this](const bloomwire_keys* batch, std::uint8_t* to) {
          return bloomwire_concurrent_contains_batch(c_handle(), batch, to);
        });
  }

  /// If threads insert one new key at once, at least one gets true.
  bool insert(key added, status* out = nullptr) {
    const auto answer = bloomwire_concurrent_insert(c_handle(), added.data(), added.size());
    return detail::report(answer, out) == BLOOMWIRE_ABSENT;
  }

  template <class Range>
  void insert_batch(Range&& keys, status* out = nullptr) {
    detail::run_batches(keys, out, [this](const bloomwire_keys* batch) {
      return bloomwire_concurrent_insert_batch(c_handle(), batch);
    });
  }

  void union_with(const filter_base& other, status* out = nullptr) {
    detail::report(bloomwire_concurrent_union(c_handle(), other.c_handle()), out);
  }

  /// A plain copy on the heap, to save or estimate from while writers go on.
  [[nodiscard]] filter snapshot(status* out = nullptr) const {
    return snapshot_in({nullptr, 0}, out);
  }
  [[nodiscard]] filter snapshot_in(buffer memory, status* out = nullptr) const {
    filter made;
    detail::report(
        bloomwire_concurrent_snapshot(made.c_handle(), c_handle(), memory.data(), memory.size()),
        out);
    return made;
  }

  /// For calls to the C functions.
  [[nodiscard]] const bloomwire_concurrent* c_handle() const noexcept { return handle_.get(); }

 private:
  detail::owner<bloomwire_concurrent, bloomwire_concurrent_free> handle_;
};

}  // namespace BLOOMWIRE_DETAIL_MODE
}  // namespace bloomwire

#endif
