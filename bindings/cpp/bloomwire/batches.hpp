// How ranges become batches.

#ifndef BLOOMWIRE_BATCHES_HPP
#define BLOOMWIRE_BATCHES_HPP

#include <algorithm>
#include <cstring>
#include <initializer_list>

#include "hashes.hpp"

namespace bloomwire {
inline namespace BLOOMWIRE_DETAIL_MODE {
namespace detail {

/// The keys in one C call, and on the stack: 32-bit CPUs tend to have little of it.
constexpr std::size_t batch_size = sizeof(void*) < 8 ? 32 : 1024;

/// Two iterators as a range.
template <class It>
struct between {
  It first, last;
  It begin() const { return first; }
  It end() const { return last; }
};

/// Tells `(first, last, results)` from `(range, results, status)`.
template <class Output>
constexpr bool is_output = !std::is_convertible_v<Output, status*> && !std::is_integral_v<Output>;

namespace lookup {
using std::begin;
template <class Range>
using iterator = decltype(begin(std::declval<Range&>()));
}  // namespace lookup

template <class Range>
using reference = decltype(*std::declval<lookup::iterator<Range>&>());

/// Whether a range is an array of its elements, so that they stay put while it is walked. No other
/// is trusted: an iterator of any category may keep its element, or a view's bytes, in one buffer.
template <class Range>
constexpr bool is_array_of_keys = std::is_lvalue_reference_v<reference<Range>> &&
                                  (std::is_pointer_v<lookup::iterator<Range>> ||
                                   std::is_same_v<element<Range>, bare<reference<Range>>>);

/// Gathers integers, digests or slices for `sink.batch`.
template <class Item, auto Describe, class Sink>
class item_queue {
 public:
  explicit item_queue(Sink& sink) noexcept : sink_(sink) { items_[0] = Item{}; }

  void push(Item item) {
    items_[count_++] = item;
    if (count_ == batch_size) flush();
  }
  void flush() { sink_.batch(Describe(items_, std::exchange(count_, std::size_t{0}))); }

 private:
  Sink& sink_;
  std::size_t count_ = 0;
  Item items_[batch_size];
};

/// Copies short keys for `sink.batch`, and gives others to `sink.one` while they last.
template <class Sink>
class copy_queue {
 public:
  explicit copy_queue(Sink& sink) noexcept : sink_(sink) { ends_[0] = text_[0] = 0; }

  BLOOMWIRE_DETAIL_INLINE void push(const key& next) {
    if (next.visit([](std::uint64_t) { return false; },
                   [this](const std::uint8_t* data, std::size_t size) { return copy(data, size); })) {
      if (count_ == most_keys || ends_[count_] > sizeof text_ - longest) flush();
    } else {
      if (count_ > 0) flush();
      sink_.one(next);
    }
  }
  void flush() {
    const std::size_t count = std::exchange(count_, std::size_t{0});
    sink_.batch(bloomwire_keys_offsets32(text_, ends_[count], ends_, count));
  }

 private:
  /// Copying a longer key costs more than a batch saves.
  static constexpr std::size_t longest = 128;
  static constexpr std::size_t most_keys = batch_size / 2;

  BLOOMWIRE_DETAIL_INLINE bool copy(const std::uint8_t* data, std::size_t size) noexcept {
    const std::size_t count = count_, start = ends_[count];
    if (size - 8 <= 24) {
      // Four words that may overlap cover the usual lengths with no branch to mispredict.
      const auto word = [&](std::size_t at) { std::memcpy(text_ + start + at, data + at, 8); };
      const std::size_t last = size - 8;
      word(0), word(last < 8 ? last : 8), word(last < 16 ? last : 16), word(last);
    } else if (size > longest || data == nullptr) {
      return false;
    } else {
      std::memcpy(text_ + start, data, size);
    }
    ends_[count + 1] = static_cast<std::uint32_t>(start + size);
    count_ = count + 1;
    return true;
  }

  Sink& sink_;
  std::size_t count_ = 0;
  std::uint32_t ends_[most_keys + 1];
  std::uint8_t text_[16 * batch_size];
};

/// Hashes keys as they come, which with XXH3 costs less than copying them.
template <class Sink>
class xxh3_queue {
 public:
  xxh3_queue(Sink& sink, std::uint64_t seed) noexcept : sink_(sink), digests_(sink) {
    hash_.start(seed, nullptr);
    has_hasher_ = bloomwire_hasher_of(&hasher_, sink.to) == BLOOMWIRE_OK;
  }

  BLOOMWIRE_DETAIL_INLINE void push(const key& next) {
    const std::uint8_t* const data = next.data();
    const std::size_t size = next.size();
    digest hashed;
    if (data != nullptr && size >= hash_.least && size <= hash_.most &&
        !bwi_may_be_spelling(data, size)) {
      digests_.push({hash_.of(data, size)});
    } else if (has_hasher_ && bloomwire_hasher_digest(&hasher_, data, size, &hashed) == 0) {
      digests_.push(hashed);
    } else {
      flush();
      sink_.one(next);
    }
  }
  void flush() { digests_.flush(); }

 private:
  Sink& sink_;
  inline_hash<hash::xxh3> hash_;
  bloomwire_hasher hasher_;
  bool has_hasher_;
  item_queue<digest, bloomwire_keys_digests, Sink> digests_;
};

template <class T>
decltype(auto) resolved(const T& value) {
  if constexpr (is_custom<T>) {
    return key_of<T>{}(value);
  } else {
    return value;
  }
}

/// Hands all of a range to `sink` in order, and ends with a batch, which may be empty.
template <class Range, class Sink>
void feed(Range& keys, Sink& sink) {
  using Given = bare<reference<Range>>;
  using Key = bare<decltype(resolved(std::declval<const Given&>()))>;
  const auto run = [&keys](auto&& queue, auto convert) {
    for (auto&& each : keys) queue.push(convert(resolved(each)));
    queue.flush();
  };
  if constexpr (is_number<Key>) {
    run(item_queue<std::uint64_t, bloomwire_keys_u64, Sink>(sink),
        [](Key number) { return static_cast<std::uint64_t>(number); });
  } else if constexpr (std::is_same_v<Key, digest>) {
    run(item_queue<digest, bloomwire_keys_digests, Sink>(sink), [](digest same) { return same; });
  } else if constexpr (is_array_of_keys<Range> && !is_custom<Given> && !std::is_same_v<Key, key>) {
    run(item_queue<bloomwire_slice, bloomwire_keys_slices, Sink>(sink),
        [](bytes all) { return bloomwire_slice{all.data(), all.size()}; });
  } else {
    const auto as_key = [](const Key& whole) { return key(whole); };
    if constexpr (sizeof(void*) >= 8 && std::is_same_v<bare<decltype(*sink.to)>, bloomwire_filter>) {
      bloomwire_info all = BLOOMWIRE_INFO_INIT;
      if (bloomwire_get_info(sink.to, &all) == BLOOMWIRE_OK && all.hash == BLOOMWIRE_HASH_XXH3 &&
          has_plain_keys(all) && !all.key_length) {
        return run(xxh3_queue<Sink>(sink, all.seed), as_key);
      }
    }
    run(copy_queue<Sink>(sink), as_key);
  }
}

/// Gives a range to `Batch(handle, keys)`, and stray keys to `One`, until a call fails.
template <class One, auto Batch, class Handle, class Range>
void run_batches(Handle* handle, Range& keys, status* out) {
  struct {
    Handle* to;
    bloomwire_status code;

    void batch(const bloomwire_keys& some) {
      if (code >= 0) code = Batch(to, &some);
    }
    void one(const key& alone) {
      if (code >= 0) code = One::call(to, alone);
    }
  } sink{handle, BLOOMWIRE_OK};
  feed(keys, sink);
  report(sink.code, out);
}

/// The same with `Batch(handle, keys, answers)`, and writes for each key whether its answer was
/// `Wanted`. Keys past a failure get `BLOOMWIRE_MAYBE`, so that no result is left unwritten.
template <class One, auto Batch, int Wanted, class Handle, class Range, class Output>
Output answer_batches(Handle* handle, Range& keys, Output results, status* out) {
  struct {
    Handle* to;
    Output next;
    bloomwire_status code;

    void batch(const bloomwire_keys& some) {
      std::uint8_t answers[batch_size];
      if (code >= 0) {
        code = Batch(to, &some, answers);
      } else {
        std::fill_n(answers, some.count, std::uint8_t{BLOOMWIRE_MAYBE});
      }
      next = std::transform(answers, answers + some.count, std::move(next),
                            [](int answer) { return answer == Wanted; });
    }
    void one(const key& alone) {
      if (code >= 0) code = One::call(to, alone);
      *next = (code < 0 ? BLOOMWIRE_MAYBE : code) == Wanted;
      ++next;
    }
  } sink{handle, std::move(results), BLOOMWIRE_OK};
  feed(keys, sink);
  report(sink.code, out);
  return std::move(sink.next);
}

}  // namespace detail
}  // namespace BLOOMWIRE_DETAIL_MODE
}  // namespace bloomwire

#endif
