// How ranges become batches.

#ifndef BLOOMWIRE_BATCHES_HPP
#define BLOOMWIRE_BATCHES_HPP

#include <algorithm>
#include <initializer_list>

#include "queues.hpp"

namespace bloomwire {
inline namespace BLOOMWIRE_DETAIL_MODE {
namespace detail {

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
  } else if constexpr (is_tuple<Key>) {
    run(item_queue<digest, bloomwire_keys_digests, Sink>(sink), [&sink](const Key& parts) {
      digest whole{};
      if (sink.code >= 0) sink.code = digest_tuple(sink.to, parts, &whole);
      return whole;
    });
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
