// Boost.Bloom in its fastest layout, with the cheapest hashes that keep its rate on random keys.
#include "adapter.hpp"

#include <boost/bloom.hpp>
#include <boost/stl_interfaces/iterator_interface.hpp>
#include <cstring>

#define XXH_INLINE_ALL
// Vectors serve only keys of over 240 bytes, and GCC 12 warns of its own AVX-512 intrinsics.
#define XXH_VECTOR XXH_SCALAR
#include <xxhash.h>

namespace {

struct Hash {
  using is_transparent = void;
  using is_avalanching = std::true_type;

  // By default Boost gives an integer one multiplication.
  std::uint64_t operator()(std::uint64_t key) const {
    return boost::bloom::detail::mulx64(key);
  }

  // One multiplication more, to fold the halves together.
  std::uint64_t operator()(const bench::Id &key) const {
    std::uint64_t halves[2], high;
    std::memcpy(halves, key.data(), sizeof halves);
    const std::uint64_t low = boost::bloom::detail::umul128(halves[0] ^ 0x243f6a8885a308d3,
                                                            halves[1] ^ 0x13198a2e03707344, high);
    return (*this)(low ^ high);
  }

  // Quicker than boost::hash on short text.
  std::uint64_t operator()(std::string_view key) const {
    return XXH3_64bits(key.data(), key.size());
  }
};

// A key's place in a batch, as a forward iterator, which is what Boost needs to work in bulk.
template <class Key> const Key *at(std::span<const Key> keys, std::size_t i) {
  return keys.data() + i;
}

struct TextIterator : boost::stl_interfaces::proxy_iterator_interface<
                          TextIterator, std::random_access_iterator_tag, std::string_view> {
  const char *bytes;
  const std::uint32_t *offset;

  std::string_view operator*() const { return {bytes + offset[0], offset[1] - offset[0]}; }
  std::ptrdiff_t operator-(TextIterator other) const { return offset - other.offset; }
  TextIterator &operator+=(std::ptrdiff_t steps) {
    offset += steps;
    return *this;
  }
};

inline TextIterator at(bench::Texts keys, std::size_t i) { return {{}, keys.bytes, keys.offsets + i}; }

template <class T> struct HugePages : std::allocator<T> {
  T *allocate(std::size_t count) {
    T *block = std::allocator<T>::allocate(count);
    bench::advise_huge_pages(block, count * sizeof(T));
    return block;
  }
};

class Filter {
  boost::bloom::filter<std::uint64_t, 1, boost::bloom::fast_multiblock32<8>, 0, Hash,
                       HugePages<unsigned char>>
      filter;

public:
  static constexpr bool has_batch = true, ints_only = false;

  Filter(std::uint64_t keys, double rate) : filter(keys, rate) {}

  std::uint64_t bits() const { return filter.capacity(); }
  void clear() { filter.clear(); }
  void insert(const auto &key) { filter.insert(key); }
  bool contains(const auto &key) const { return filter.may_contain(key); }

  bool insert_batch(auto keys) {
    static_assert(boost::bloom::detail::is_forward_iterator<decltype(at(keys, 0))>::value);
    filter.insert(at(keys, 0), at(keys, keys.size()));
    return true;
  }

  bool contains_batch(auto keys, bool *answers) const {
    filter.may_contain(at(keys, 0), at(keys, keys.size()),
                       [answers](const auto &, bool found) mutable { *answers++ = found; });
    return true;
  }
};

} // namespace

const bench::Table bench_table = bench::table<Filter>();
