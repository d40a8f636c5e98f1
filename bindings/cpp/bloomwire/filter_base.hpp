// What every filter can do, wherever its bytes are.

#ifndef BLOOMWIRE_FILTER_BASE_HPP
#define BLOOMWIRE_FILTER_BASE_HPP

#include <cstdint>
#include <vector>

#include "hasher.hpp"
#include "sizing.hpp"

namespace bloomwire {
inline namespace BLOOMWIRE_DETAIL_MODE {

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

/// The base of `filter` and `fixed_filter`: take a reference to it to accept either.
class filter_base {
 public:
  /// False if the key is certainly absent. It never throws: after an error it is true.
  [[nodiscard]] bool contains(key wanted, status* out = nullptr) const noexcept {
    return detail::maybe(bloomwire_contains(c_handle(), wanted.data(), wanted.size()), out);
  }
  template <class Digest, detail::when<std::is_same_v<Digest, digest>> = 0>
  [[nodiscard]] bool contains(Digest wanted, status* out = nullptr) const noexcept {
    return detail::maybe(bloomwire_contains_digest(c_handle(), wanted), out);
  }

  /// Whether some key may start so. Only a filter that keeps a prefix no longer can say no.
  [[nodiscard]] bool contains_prefix(bytes start, status* out = nullptr) const noexcept {
    return detail::maybe(bloomwire_contains_prefix(c_handle(), start.data(), start.size()), out);
  }

  /// Writes `contains` of each key in a range to an output iterator, and is much faster. A
  /// failure is reported after every result is written; those that it touched are true.
  template <class Range, class Output>
  Output contains_batch(Range&& keys, Output results, status* out = nullptr) const {
    return detail::answer_batches(
        keys, results, BLOOMWIRE_MAYBE, out, [this](const bloomwire_keys* batch, std::uint8_t* to) {
          return bloomwire_contains_batch(c_handle(), batch, to);
        });
  }

  /// True if the key was new: if it tested absent just before.
  bool insert(key added, status* out = nullptr) {
    return detail::report(bloomwire_insert(c_handle(), added.data(), added.size()), out) ==
           BLOOMWIRE_ABSENT;
  }
  template <class Digest, detail::when<std::is_same_v<Digest, digest>> = 0>
  bool insert(Digest added, status* out = nullptr) {
    return detail::report(bloomwire_insert_digest(c_handle(), added), out) == BLOOMWIRE_ABSENT;
  }

  /// Inserts a range of keys or digests in order. After a failure, some may have been inserted.
  template <class Range>
  void insert_batch(Range&& keys, status* out = nullptr) {
    detail::run_batches(keys, out, [this](const bloomwire_keys* batch) {
      return bloomwire_insert_batch(c_handle(), batch, nullptr);
    });
  }

  /// `insert_batch`, which also writes whether each key was new to an output iterator.
  template <class Range, class Output>
  Output insert_batch_reporting(Range&& keys, Output results, status* out = nullptr) {
    return detail::answer_batches(
        keys, results, BLOOMWIRE_ABSENT, out, [this](const bloomwire_keys* batch, std::uint8_t* to) {
          return bloomwire_insert_batch(c_handle(), batch, to);
        });
  }

  /// Undoes one insert in a counting filter. A key that tests absent gives false and changes
  /// nothing. Removing a key that was never inserted can make others test absent.
  bool remove(key removed, status* out = nullptr) {
    return detail::report(bloomwire_remove(c_handle(), removed.data(), removed.size()), out) ==
           BLOOMWIRE_MAYBE;
  }

  /// For a counting filter, an upper bound on the key's inserts less its removals. It is
  /// `UINT32_MAX` once the key's counters have stuck, and after a failure.
  [[nodiscard]] std::uint32_t count(key counted, status* out = nullptr) const {
    std::uint32_t most = UINT32_MAX;
    detail::report(bloomwire_count(c_handle(), counted.data(), counted.size(), &most), out);
    return most;
  }

  /// Makes a window forget its oldest generation now.
  void turn(status* out = nullptr) { detail::report(bloomwire_turn(c_handle()), out); }
  void clear(status* out = nullptr) { detail::report(bloomwire_clear(c_handle()), out); }

  /// Adds the keys of another classic, blocked or counting filter of the same size and hasher.
  void union_with(const filter_base& other, status* out = nullptr) {
    detail::report(bloomwire_union(c_handle(), other.c_handle()), out);
  }
  /// Keeps the keys that such a filter has too.
  void intersect_with(const filter_base& other, status* out = nullptr) {
    detail::report(bloomwire_intersect(c_handle(), other.c_handle()), out);
  }
  filter_base& operator|=(const filter_base& other) { return union_with(other), *this; }
  filter_base& operator&=(const filter_base& other) { return intersect_with(other), *this; }

  /// Shrinks the filter as far as keeps its estimated rate within `rate`.
  void fold(double rate, status* out = nullptr) {
    detail::report(bloomwire_fold(c_handle(), rate), out);
  }
  /// Shrinks the payload to at most `size` bytes, whatever that does to the rate.
  void fold_to(std::uint64_t size, status* out = nullptr) {
    detail::report(bloomwire_fold_to(c_handle(), size), out);
  }

  // Each estimate reads the whole filter.
  [[nodiscard]] double estimated_keys(status* out = nullptr) const {
    return detail::output<double>(out, bloomwire_estimated_keys, c_handle());
  }
  [[nodiscard]] double estimated_rate(status* out = nullptr) const {
    return detail::output<double>(out, bloomwire_estimated_rate, c_handle());
  }
  [[nodiscard]] double estimated_union(const filter_base& other, status* out = nullptr) const {
    return detail::output<double>(out, bloomwire_estimated_union, c_handle(), other.c_handle());
  }
  [[nodiscard]] double estimated_intersection(const filter_base& other,
                                              status* out = nullptr) const {
    return detail::output<double>(out, bloomwire_estimated_intersection, c_handle(),
                                  other.c_handle());
  }
  [[nodiscard]] bool is_overfull(status* out = nullptr) const {
    return detail::report(bloomwire_is_overfull(c_handle()), out) == 1;
  }

  /// Up to 65,535 bytes to save with the filter. A filter on the heap copies them; any other
  /// borrows them for its life.
  void set_metadata(borrowed note, status* out = nullptr) {
    detail::report(bloomwire_set_metadata(c_handle(), note.data(), note.size()), out);
  }

  /// Forces a kernel by name, for tests and measurements.
  void set_kernel(const char* name, status* out = nullptr) {
    detail::report(bloomwire_set_kernel(c_handle(), name), out);
  }

  /// False after a failed constructor or a move. The next six then give empty values.
  [[nodiscard]] bool is_open() const noexcept { return info().kernel != nullptr; }

  /// Its pointers, like `payload` and `metadata`, are good until the filter next changes.
  [[nodiscard]] bloomwire_info info() const noexcept {
    bloomwire_info all = BLOOMWIRE_INFO_INIT;
    bloomwire_get_info(c_handle(), &all);
    return all;
  }
  [[nodiscard]] bloomwire::geometry geometry() const noexcept { return info().geometry; }
  [[nodiscard]] bloomwire::kind kind() const noexcept {
    return static_cast<bloomwire::kind>(geometry().kind);
  }
  [[nodiscard]] bytes payload() const noexcept {
    const bloomwire_info all = info();
    return {all.payload, all.payload_len};
  }
  [[nodiscard]] std::string_view metadata() const noexcept {
    const bloomwire_info all = info();
    return {static_cast<const char*>(all.metadata), all.metadata_len};
  }
  [[nodiscard]] bloomwire::hasher hasher() const noexcept {
    bloomwire_hasher copy;
    bloomwire_hasher_of(&copy, c_handle());
    return bloomwire::hasher(copy);
  }

  [[nodiscard]] std::size_t file_len() const noexcept { return bloomwire_file_len(c_handle()); }

  /// Writes the filter's file to the start of `to`, which needs `file_len` bytes.
  void write(buffer to, status* out = nullptr) const {
    detail::report(bloomwire_write(c_handle(), to.data(), to.size()), out);
  }
  /// Copies the file's bytes from `offset` on, and gives their number, which is 0 at the end.
  [[nodiscard]] std::size_t write_at(std::size_t offset, buffer to, status* out = nullptr) const {
    return detail::output<std::size_t>(out, bloomwire_write_at, c_handle(), offset, to.data(),
                                       to.size());
  }
  [[nodiscard]] std::vector<std::uint8_t> to_bytes(status* out = nullptr) const {
    std::vector<std::uint8_t> file(file_len());
    write(file, out);
    return file;
  }
  /// Replaces the file atomically.
  void save(path file, status* out = nullptr) const {
    detail::report_file(bloomwire_save(c_handle(), file.c_str()), out);
  }

  /// For calls to the C functions.
  [[nodiscard]] bloomwire_filter* c_handle() noexcept { return handle_.get(); }
  [[nodiscard]] const bloomwire_filter* c_handle() const noexcept { return handle_.get(); }

 protected:
  filter_base() noexcept = default;
  filter_base(filter_base&&) noexcept = default;
  filter_base& operator=(filter_base&&) noexcept = default;
  ~filter_base() = default;

 private:
  detail::owner<bloomwire_filter, bloomwire_free> handle_;
};

}  // namespace BLOOMWIRE_DETAIL_MODE
}  // namespace bloomwire

#endif
