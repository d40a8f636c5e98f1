// What every filter can do, wherever its bytes are.

#ifndef BLOOMWIRE_FILTER_BASE_HPP
#define BLOOMWIRE_FILTER_BASE_HPP

#include <chrono>
#include <cstdint>
#include <vector>

#include "hasher.hpp"
#include "probes.hpp"
#include "sizing.hpp"

namespace bloomwire {
inline namespace BLOOMWIRE_DETAIL_MODE {

namespace detail {

struct plain_calls {
  using contains = operation<bloomwire_contains, bloomwire_contains_u64, bloomwire_contains_digest>;
  using insert = operation<bloomwire_insert, bloomwire_insert_u64, bloomwire_insert_digest>;
  using remove = operation<bloomwire_remove, bloomwire_remove_u64, bloomwire_remove_digest>;
  using count = operation<bloomwire_count, bloomwire_count_u64, bloomwire_count_digest>;
  using contains_at =
      operation<bloomwire_contains_at, bloomwire_contains_at_u64, bloomwire_contains_at_digest>;
  static constexpr auto contains_batch = bloomwire_contains_batch;
  static constexpr auto insert_batch_reporting = bloomwire_insert_batch;
  static bloomwire_status insert_batch(bloomwire_filter* filter, const bloomwire_keys* keys) {
    return bloomwire_insert_batch(filter, keys, nullptr);
  }
};

}  // namespace detail

/// The base of every filter that is not concurrent: take a reference to it to accept any.
/// `contains`, `insert` and their batch forms are in probes.hpp.
class filter_base : public detail::probes<filter_base, detail::plain_calls> {
  using calls = detail::plain_calls;

 public:
  /// Whether some key may start so. Only a filter that keeps a prefix no longer can say no.
  [[nodiscard]] bool contains_prefix(bytes start, status* out = nullptr) const noexcept {
    return detail::maybe(bloomwire_contains_prefix(c_handle(), start.data(), start.size()), out);
  }

  /// Undoes one insert in a counting, cuckoo or removable elastic filter. A key that tests absent
  /// gives false and changes nothing. Removing a key that was never inserted can make others absent.
  bool remove(key removed, status* out = nullptr) {
    return detail::report(calls::remove::call(handle(), removed), out) == BLOOMWIRE_MAYBE;
  }
  template <class Key, detail::when<detail::is_indirect<Key>> = 0>
  bool remove(const Key& removed, status* out = nullptr) {
    return detail::report(calls::remove::call(handle(), removed), out) == BLOOMWIRE_MAYBE;
  }

  /// For those kinds, an upper bound on the key's inserts less its removals. It is
  /// `UINT32_MAX` once the key's counters have stuck, and after a failure.
  [[nodiscard]] std::uint32_t count(key counted, status* out = nullptr) const {
    return count_of(counted, out);
  }
  template <class Key, detail::when<detail::is_indirect<Key>> = 0>
  [[nodiscard]] std::uint32_t count(const Key& counted, status* out = nullptr) const {
    return count_of(counted, out);
  }

  /// Makes a window forget its oldest generation now.
  void turn(status* out = nullptr) { detail::report(bloomwire_turn(handle()), out); }
  void clear(status* out = nullptr) { detail::report(bloomwire_clear(handle()), out); }

  /// Sets, once, how long a timed filter remembers a key. It then reads the wall clock itself.
  void start_wall_clock(std::chrono::milliseconds duration, status* out = nullptr) {
    const auto millis = static_cast<std::uint64_t>(duration.count() > 0 ? duration.count() : 0);
    detail::report(bloomwire_start_wall_clock(handle(), millis), out);
  }
  /// The same in a unit of your own, from the time `now` on. Only `advance` moves this clock.
  void start_clock(std::uint64_t duration, std::uint64_t now, status* out = nullptr) {
    detail::report(bloomwire_start_clock(handle(), duration, now), out);
  }
  /// States, once, that such a clock's times are the wall clock's, in this unit.
  void set_clock_unit(clock_unit unit, status* out = nullptr) {
    detail::report(bloomwire_set_clock_unit(handle(), static_cast<std::uint32_t>(unit)), out);
  }
  /// Tells it the time, before the inserts made then. False if that is no later than it knew.
  bool advance(std::uint64_t now, status* out = nullptr) {
    return detail::report(bloomwire_advance(handle(), now), out) == 1;
  }
  /// `advance` for a 32-bit tick that wraps.
  bool advance_tick(std::uint32_t tick, status* out = nullptr) {
    return detail::report(bloomwire_advance_tick(handle(), tick), out) == 1;
  }
  /// What `contains` would say after `advance`, with no change to the filter.
  template <class Key = key>
  [[nodiscard]] bool contains_at(const Key& wanted, std::uint64_t now, status* out = nullptr) const {
    return detail::maybe(calls::contains_at::call(handle(), wanted, now), out);
  }
  [[nodiscard]] bloomwire_clock clock(status* out = nullptr) const {
    return detail::output<bloomwire_clock>(out, bloomwire_get_clock, handle());
  }

  /// Adds the keys of a filter of the same kind and hasher and, unless both are elastic, size.
  void union_with(const filter_base& other, status* out = nullptr) {
    detail::report(bloomwire_union(handle(), other.c_handle()), out);
  }
  /// Keeps the keys that such a filter has too.
  void intersect_with(const filter_base& other, status* out = nullptr) {
    detail::report(bloomwire_intersect(handle(), other.c_handle()), out);
  }
  filter_base& operator|=(const filter_base& other) { return union_with(other), *this; }
  filter_base& operator&=(const filter_base& other) { return intersect_with(other), *this; }

  /// Shrinks the filter as far as keeps its estimated rate within `rate`.
  void fold(double rate, status* out = nullptr) {
    detail::report(with_c_handle(bloomwire_fold, rate), out);
  }
  /// Shrinks the payload to at most `size` bytes, whatever that does to the rate.
  void fold_to(std::uint64_t size, status* out = nullptr) {
    detail::report(with_c_handle(bloomwire_fold_to, size), out);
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

  /// Whether it is static, and was built with keys that must test absent.
  [[nodiscard]] bool is_exact(status* out = nullptr) const {
    return detail::report(bloomwire_is_exact(c_handle()), out) == 1;
  }

  /// What a filter from `builder::amending` says of its amendment.
  [[nodiscard]] std::optional<bloomwire_amendment> amendment(status* out = nullptr) const {
    bloomwire_amendment facts{sizeof facts, 0, 0, 0, 0};
    const bool is_amended = detail::report(bloomwire_get_amendment(handle(), &facts), out) == 1;
    return is_amended ? std::optional(facts) : std::nullopt;
  }

  /// Up to 65,535 bytes to save with the filter. A filter on the heap copies them; any other
  /// borrows them for its life.
  void set_metadata(borrowed note, status* out = nullptr) {
    detail::report(with_c_handle(bloomwire_set_metadata, note.data(), note.size()), out);
  }

  /// Copies as much of the metadata as fits, and gives its whole length. Unlike `metadata`, this
  /// serves an external filter too.
  [[nodiscard]] std::size_t read_metadata(buffer to, status* out = nullptr) const {
    return detail::output<std::size_t>(out, bloomwire_read_metadata, handle(), to.data(), to.size());
  }

  /// Forces a kernel by name, for tests and measurements.
  void set_kernel(const char* name, status* out = nullptr) {
    detail::report(bloomwire_set_kernel(handle(), name), out);
  }

  /// False after a failed constructor or a move. The next six then give empty values.
  [[nodiscard]] bool is_open() const noexcept { return info().kernel != nullptr; }

  /// Its pointers, like `payload` and `metadata`, are good until the filter next changes.
  [[nodiscard]] bloomwire_info info() const noexcept {
    bloomwire_info all = BLOOMWIRE_INFO_INIT;
    return bloomwire_get_info(c_handle(), &all) == BLOOMWIRE_OK ? all : bloomwire_info{};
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
    if (bloomwire_hasher_of(&copy, c_handle()) != BLOOMWIRE_OK) copy = {};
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

  /// The length of a classic filter's bare payload: its bits, with no header or checksum.
  [[nodiscard]] std::size_t bare_len() const noexcept { return bloomwire_bare_len(handle()); }
  /// Copies the bare payload. In this and the next two, a length other than `bare_len` is an error.
  void write_bare(buffer to, status* out = nullptr) const {
    detail::report(bloomwire_write_bare(handle(), to.data(), to.size()), out);
  }
  /// Replaces the keys with those of a bare payload, from a filter of this geometry and hasher.
  void read_bare(bytes bare, status* out = nullptr) {
    detail::report(bloomwire_read_bare(handle(), bare.data(), bare.size()), out);
  }
  /// Adds the keys of such a payload.
  void union_bare(bytes bare, status* out = nullptr) {
    detail::report(bloomwire_union_bare(handle(), bare.data(), bare.size()), out);
  }

  /// Whether two filters have the same secret and would write the same file. One that is external
  /// equals only itself, and those that are not open are all equal.
  [[nodiscard]] friend bool operator==(const filter_base& a, const filter_base& b) noexcept {
    const bloomwire::geometry x = a.geometry(), y = b.geometry();
    const bytes first = a.payload(), second = b.payload();
    if (first.size() == 0) return &a == &b || (!a.is_open() && !b.is_open());
    return std::memcmp(&x, &y, sizeof x) == 0 && a.hasher() == b.hasher() &&
           a.metadata() == b.metadata() &&
           std::equal(first.begin(), first.end(), second.begin(), second.end());
  }
  [[nodiscard]] friend bool operator!=(const filter_base& a, const filter_base& b) noexcept {
    return !(a == b);
  }

  /// For C functions that only read the filter.
  [[nodiscard]] const bloomwire_filter* c_handle() const noexcept { return handle(); }

  /// For C functions that change it: `with_c_handle(bloomwire_fold, 0.01)` gives what
  /// `bloomwire_fold(handle, 0.01)` returns. The handle is lent for that call alone.
  template <class Function, class... Arguments>
  auto with_c_handle(Function&& function, Arguments&&... arguments)
      -> std::invoke_result_t<Function&, bloomwire_filter*, Arguments...> {
    struct notice {
      filter_base& self;
      ~notice() {
        if (self.changed_ != nullptr) self.changed_(self);
      }
    } const after{*this};
    return function(handle(), std::forward<Arguments>(arguments)...);
  }

 protected:
  filter_base() noexcept = default;
  /// For a class that remembers where the payload is: `changed` runs after each call that may
  /// have moved it.
  explicit filter_base(void (*changed)(filter_base&) noexcept) noexcept : changed_(changed) {}
  // `changed_` belongs to the object's class, so it stays behind.
  filter_base(filter_base&& other) noexcept : handle_(std::move(other.handle_)) {}
  filter_base& operator=(filter_base&& other) noexcept {
    handle_ = std::move(other.handle_);
    return *this;
  }
  ~filter_base() = default;

  /// For calls that leave the payload where it is.
  bloomwire_filter* handle() noexcept { return handle_.get(); }
  const bloomwire_filter* handle() const noexcept { return handle_.get(); }

 private:
  friend probes;

  template <class Key>
  std::uint32_t count_of(const Key& counted, status* out) const {
    std::uint32_t most = UINT32_MAX;
    detail::report(calls::count::call(handle(), counted, &most), out);
    return most;
  }

  void (*changed_)(filter_base&) noexcept = nullptr;
  detail::owner<bloomwire_filter, bloomwire_free> handle_;
};

}  // namespace BLOOMWIRE_DETAIL_MODE
}  // namespace bloomwire

#endif
