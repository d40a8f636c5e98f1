// Queries and inserts, in every form that a key or many keys can take.

#ifndef BLOOMWIRE_PROBES_HPP
#define BLOOMWIRE_PROBES_HPP

#include "batches.hpp"

namespace bloomwire {
inline namespace BLOOMWIRE_DETAIL_MODE {
namespace detail {

/// The members that plain and concurrent filters share. `Calls` names the C functions, and `Self`
/// has `handle()`.
template <class Self, class Calls>
class probes {
 public:
  /// False if the key is certainly absent. After an error it is true, and it never throws unless
  /// your `key_of` does.
  [[nodiscard]] BLOOMWIRE_DETAIL_INLINE bool contains(key wanted,
                                                      status* out = nullptr) const noexcept {
    return maybe(Calls::contains::call(self().handle(), wanted), out);
  }
  template <class Key, when<is_indirect<Key>> = 0>
  [[nodiscard]] bool contains(const Key& wanted, status* out = nullptr) const
      noexcept(std::is_same_v<Key, digest>) {
    return maybe(Calls::contains::call(self().handle(), wanted), out);
  }

  /// True if the key was new: if it tested absent just before.
  BLOOMWIRE_DETAIL_INLINE bool insert(key added, status* out = nullptr) {
    return report(Calls::insert::call(self().handle(), added), out) == BLOOMWIRE_ABSENT;
  }
  template <class Key, when<is_indirect<Key>> = 0>
  bool insert(const Key& added, status* out = nullptr) {
    return report(Calls::insert::call(self().handle(), added), out) == BLOOMWIRE_ABSENT;
  }

  /// Writes `contains` of each key in a range, a braced list or an iterator pair to an output
  /// iterator, and is much faster. A failure is reported after every result is written; those that
  /// it touched are true.
  template <class Range = std::initializer_list<key>, class Output>
  Output contains_batch(Range&& keys, Output results, status* out = nullptr) const {
    return answer_batches<typename Calls::contains, Calls::contains_batch, BLOOMWIRE_MAYBE>(
        self().handle(), keys, std::move(results), out);
  }
  template <class It, class Output, when<is_output<Output>> = 0>
  Output contains_batch(It first, It last, Output results, status* out = nullptr) const {
    return contains_batch(between<It>{first, last}, std::move(results), out);
  }

  /// Inserts such keys in order. After a failure, some may have been inserted.
  template <class Range = std::initializer_list<key>>
  void insert_batch(Range&& keys, status* out = nullptr) {
    run_batches<typename Calls::insert, Calls::insert_batch>(self().handle(), keys, out);
  }
  template <class It>
  void insert_batch(It first, It last, status* out = nullptr) {
    insert_batch(between<It>{first, last}, out);
  }

  /// `insert_batch`, which also writes whether each key was new to an output iterator. It fails
  /// with `BLOOMWIRE_ERROR_OVERFULL` before the filter's rate doubles.
  template <class Range = std::initializer_list<key>, class Output>
  Output insert_batch_reporting(Range&& keys, Output results, status* out = nullptr) {
    return answer_batches<typename Calls::insert, Calls::insert_batch_reporting, BLOOMWIRE_ABSENT>(
        self().handle(), keys, std::move(results), out);
  }
  template <class It, class Output, when<is_output<Output>> = 0>
  Output insert_batch_reporting(It first, It last, Output results, status* out = nullptr) {
    return insert_batch_reporting(between<It>{first, last}, std::move(results), out);
  }

 private:
  Self& self() noexcept { return static_cast<Self&>(*this); }
  const Self& self() const noexcept { return static_cast<const Self&>(*this); }
};

}  // namespace detail
}  // namespace BLOOMWIRE_DETAIL_MODE
}  // namespace bloomwire

#endif
