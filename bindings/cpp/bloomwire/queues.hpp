// Queues that gather keys for a sink, which takes a `batch` or `one` key.

#ifndef BLOOMWIRE_QUEUES_HPP
#define BLOOMWIRE_QUEUES_HPP

#include <cstring>

#include "hashes.hpp"

namespace bloomwire {
inline namespace BLOOMWIRE_DETAIL_MODE {
namespace detail {

/// The keys in one C call, and on the stack: 32-bit CPUs tend to have little of it.
constexpr std::size_t batch_size = sizeof(void*) < 8 ? 32 : 1024;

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

}  // namespace detail
}  // namespace BLOOMWIRE_DETAIL_MODE
}  // namespace bloomwire

#endif
