// Filters that threads or processes share.

#ifndef BLOOMWIRE_CONCURRENT_HPP
#define BLOOMWIRE_CONCURRENT_HPP

#include "filter.hpp"

namespace bloomwire {
inline namespace BLOOMWIRE_DETAIL_MODE {

namespace detail {
struct concurrent_calls {
  using contains = operation<bloomwire_concurrent_contains, bloomwire_concurrent_contains_u64,
                             bloomwire_concurrent_contains_digest>;
  using insert = operation<bloomwire_concurrent_insert, bloomwire_concurrent_insert_u64,
                           bloomwire_concurrent_insert_digest>;
  static constexpr auto contains_batch = bloomwire_concurrent_contains_batch;
  static constexpr auto insert_batch = bloomwire_concurrent_insert_batch;
  static constexpr auto insert_batch_reporting = bloomwire_concurrent_insert_batch_reporting;
};
}  // namespace detail

/// A classic or blocked filter that any number of threads insert into and query without a lock.
/// A query or snapshot finds every key whose insert happens before it. Members that share a name
/// with `filter`'s work alike. If threads insert one new key at once, at least one gets true. A child
/// that is forked later shares a filter that has memory of its own.
class concurrent : public detail::probes<concurrent, detail::concurrent_calls> {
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

  /// Empty if the filter is not open.
  [[nodiscard]] bloomwire_info info() const noexcept {
    bloomwire_info all = BLOOMWIRE_INFO_INIT;
    return bloomwire_concurrent_get_info(c_handle(), &all) == BLOOMWIRE_OK ? all : bloomwire_info{};
  }
  [[nodiscard]] bool is_open() const noexcept { return info().geometry.kind != 0; }
  [[nodiscard]] bloomwire::hasher hasher() const noexcept {
    bloomwire_hasher copy;
    if (bloomwire_concurrent_hasher(&copy, c_handle()) != BLOOMWIRE_OK) copy = {};
    return bloomwire::hasher(copy);
  }

  /// For calls to the C functions.
  [[nodiscard]] const bloomwire_concurrent* c_handle() const noexcept { return handle_.get(); }

 private:
  friend probes;
  friend class shared;
  const bloomwire_concurrent* handle() const noexcept { return handle_.get(); }

  detail::owner<bloomwire_concurrent, bloomwire_concurrent_free> handle_;
};

/// A `concurrent` in a file, which any number of processes on one machine use at once. Every
/// process finds a key once its insert has returned. The destructor makes a checkpoint.
class shared : public concurrent {
 public:
  /// Not open.
  shared() noexcept = default;

  /// Opens the file, and first makes it if there is none. One with other parameters is an error.
  shared(path file, std::uint64_t keys, double rate, status* out = nullptr) {
    const geometry shape = plan(kind::by_rate, keys, rate, out);
    if (out == nullptr || out->ok()) start(file, &shape, {}, out);
  }
  shared(path file, const geometry& shape, const options& how = {}, status* out = nullptr) {
    start(file, &shape, how, out);
  }

  /// Opens a file that exists, whatever its parameters.
  [[nodiscard]] static shared open(path file, const std::optional<secret>& key = {},
                                   status* out = nullptr) {
    shared made;
    made.start(file, nullptr, key ? options().secret(*key) : options(), out);
    return made;
  }

  /// Puts every key on the disk. Until the next insert, the file then survives a power cut.
  void checkpoint(status* out = nullptr) const {
    detail::report_file(bloomwire_shared_checkpoint(c_handle()), out);
  }

 private:
  void start(path file, const geometry* shape, const options& how, status* out) {
    const bloomwire_options all = how.c_options();
    detail::report_file(bloomwire_shared_open(handle_.get(), file.c_str(), shape, &all), out);
  }
};

}  // namespace BLOOMWIRE_DETAIL_MODE
}  // namespace bloomwire

#endif
