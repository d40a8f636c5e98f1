// Turns a class that wraps a C or C++ filter into the table that src/subjects/adapter.rs calls.
//
// The class has a constructor from (keys, rate) that may throw, bits(), clear(), insert(key),
// contains(key) and the constants has_batch and ints_only. With has_batch, it also has
// insert_batch(keys) and contains_batch(keys, answers), which say whether they succeeded.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <span>
#include <string_view>
#include <sys/mman.h>

namespace bench {

// Gives a peer the huge pages that Bloomwire asks for itself. It must come before the first write.
inline void advise_huge_pages(void *block, std::size_t bytes) {
  constexpr std::size_t huge = 2 << 20;
  if (std::align(huge, huge, block, bytes)) madvise(block, bytes / huge * huge, MADV_HUGEPAGE);
}

using Id = std::array<char, 16>;
using Ints = std::span<const std::uint64_t>;
using Ids = std::span<const Id>;

// Key i runs from offsets[i] to offsets[i + 1].
struct Texts {
  const char *bytes;
  const std::uint32_t *offsets;
  std::size_t count;

  std::size_t size() const { return count; }
  std::string_view operator[](std::size_t i) const {
    return {bytes + offsets[i], offsets[i + 1] - offsets[i]};
  }
};

struct Keys {
  std::size_t width; // 8 for integers, 16 for identifiers, 0 for text
  std::size_t count;
  const void *data;
  const std::uint32_t *offsets;

  template <class Filter> bool visit(auto work) const {
    if (width == 8) return work(Ints{static_cast<const std::uint64_t *>(data), count});
    if constexpr (Filter::ints_only) {
      return false;
    } else {
      if (width == 16) return work(Ids{static_cast<const Id *>(data), count});
      return work(Texts{static_cast<const char *>(data), offsets, count});
    }
  }
};

struct Table {
  bool has_batch, ints_only;
  void *(*create)(std::uint64_t keys, double rate);
  void (*destroy)(void *filter);
  std::uint64_t (*bits)(void *filter);
  void (*clear)(void *filter);
  bool (*insert)(void *filter, const Keys *keys, bool batch);
  bool (*query)(void *filter, const Keys *keys, bool batch, bool *answers);
};

template <class Filter> constexpr Table table() {
  return {
      Filter::has_batch,
      Filter::ints_only,
      [](std::uint64_t keys, double rate) -> void * {
        try {
          return new Filter(keys, rate);
        } catch (const std::exception &) {
          return nullptr;
        }
      },
      [](void *filter) { delete static_cast<Filter *>(filter); },
      [](void *filter) -> std::uint64_t { return static_cast<Filter *>(filter)->bits(); },
      [](void *filter) { static_cast<Filter *>(filter)->clear(); },
      [](void *raw, const Keys *all, [[maybe_unused]] bool batch) {
        return all->visit<Filter>([&, filter = static_cast<Filter *>(raw)](auto keys) {
          if constexpr (Filter::has_batch) {
            if (batch) return filter->insert_batch(keys);
          }
          for (std::size_t i = 0; i < keys.size(); i++) filter->insert(keys[i]);
          return true;
        });
      },
      [](void *raw, const Keys *all, [[maybe_unused]] bool batch, bool *answers) {
        return all->visit<Filter>([&, answers, filter = static_cast<Filter *>(raw)](auto keys) {
          if constexpr (Filter::has_batch) {
            if (batch) return filter->contains_batch(keys, answers);
          }
          for (std::size_t i = 0; i < keys.size(); i++) answers[i] = filter->contains(keys[i]);
          return true;
        });
      },
  };
}

} // namespace bench

extern "C" [[gnu::visibility("default")]] const bench::Table bench_table;
