// What converts to a key, and which ranges make batches.

#include <forward_list>
#include <sstream>
#if __cplusplus >= 202002L
#include <span>
#endif

#include "support.hpp"

namespace {

using namespace std::literals;

// What has no portable bytes is no key, and what would dangle cannot be borrowed.
static_assert(!std::is_convertible_v<double, bw::key>);
static_assert(!std::is_convertible_v<char, bw::key>);
static_assert(!std::is_convertible_v<bool, bw::key>);
static_assert(!std::is_convertible_v<const wchar_t*, bw::key>);
static_assert(!std::is_convertible_v<const std::uint8_t*, bw::key>);
static_assert(!std::is_convertible_v<std::vector<int>, bw::key>);
static_assert(!std::is_convertible_v<std::string, bw::borrowed>);
static_assert(!std::is_convertible_v<std::array<char, 4>, bw::borrowed>);
static_assert(!std::is_convertible_v<std::array<char, 4>, bw::buffer>);
static_assert(!std::is_convertible_v<const std::vector<char>&, bw::buffer>);
static_assert(std::is_convertible_v<std::string&, bw::borrowed>);
static_assert(std::is_convertible_v<std::string_view, bw::borrowed>);

void equal_bytes_are_one_key() {
  bw::filter filter(100, 1e-9);
  const std::uint8_t raw[] = {'a', 'b'};
  const char unterminated[] = {'a', 'b'};
  char padded[8] = "ab";
  char* pointer = padded;
  CHECK(filter.insert("ab") && !filter.insert("ab"s));
  CHECK(filter.contains("ab"sv) && filter.contains(u8"ab") && filter.contains({"abc", 2}));
  CHECK(filter.contains(raw) && filter.contains(unterminated));
  CHECK(filter.contains(padded) && filter.contains(pointer));
  CHECK(filter.contains(std::vector{std::byte{'a'}, std::byte{'b'}}));
  CHECK(!filter.contains("ab\0"sv) && !filter.contains(""));
  CHECK(filter.insert(std::string_view()) && filter.contains(""));
#if __cplusplus >= 202002L
  CHECK(filter.contains(std::span(raw)));
  static_assert(std::is_convertible_v<std::span<char>, bw::buffer>);
#endif

  bw::status status;
  CHECK(filter.contains(static_cast<const char*>(nullptr), &status));
  FAILS(INVALID_ARGUMENT, status.code());
}

void equal_integers_are_one_key() {
  bw::filter filter(100, 1e-9);
  filter.insert(std::uint8_t{7});
  filter.insert_batch(std::array<std::int8_t, 1>{-1});
  CHECK(filter.contains(7) && filter.contains(7ull) && filter.contains("\7\0\0\0\0\0\0\0"sv));
  CHECK(filter.contains(-1) && filter.contains(UINT64_MAX) && !filter.contains(255));
  CHECK(filter.contains(filter.hasher().digest_parts({"\7\0"sv, "", "\0\0\0\0\0\0"sv})));
}

// Its iterator keeps one string, and overwrites it at each step.
struct words {
  std::istringstream text;
  auto begin() { return std::istream_iterator<std::string>(text); }
  auto end() { return std::istream_iterator<std::string>(); }
};

void every_range_builds_the_same_filter(int count) {
  const auto empty = [] { return bw::filter(5000, 0.01); };
  bw::filter single = empty();
  std::vector<std::string> keys;
  std::vector<bw::digest> digests;
  std::vector<bool> was_new, reported;
  std::string text;
  for (int i = 0; i < count; ++i) {
    keys.push_back("a-key-too-long-to-lie-within-its-string-" + std::to_string(i % 2000));
    digests.push_back(single.hasher().digest(keys.back()));
    was_new.push_back(single.insert(digests.back()));
    text += keys.back() + '\n';
  }
  const auto same = [&](auto&& range) {
    bw::filter batch = empty();
    batch.insert_batch(range);
    return batch.to_bytes() == single.to_bytes();
  };
  CHECK(same(keys) && same(digests) && same(words{std::istringstream(text)}));
  CHECK(same(std::forward_list<std::string_view>(keys.begin(), keys.end())));
  empty().insert_batch_reporting(keys, std::back_inserter(reported));
  CHECK(reported == was_new);
}

void batch_answers_equal_single_ones() {
  bw::filter filter(1000, 0.01);
  filter.insert_batch(range(0, 1000));
  bool answers[3000];
  CHECK(filter.contains_batch(range(0, 3000), answers) == std::end(answers));
  for (int key : range(0, 3000)) CHECK(answers[key] == filter.contains(key));

  const char* const literals[] = {"x", "y"};
  filter.insert_batch(literals);
  CHECK(filter.contains("x") && filter.contains("y"));
}

void a_failed_batch_answers_maybe_from_there_on() {
  const bw::filter filter(bw::plan(bw::kind::blocked, 100, 0.01), bw::options().key_length(2));
  std::vector<std::string_view> keys(5000, "ab");
  std::vector<int> answers;
  bw::status status;
  keys[2500] = "abc";
  filter.contains_batch(keys, std::back_inserter(answers), &status);
  FAILS(KEY_LENGTH, status.code());
  CHECK(answers.size() == 5000 && std::count(answers.begin() + 2500, answers.end(), 1) == 2500);
}

void prefixes() {
  bw::filter filter(bw::plan(bw::kind::classic, 10, 1e-6), bw::options().prefix(4));
  filter.insert("user:1");
  CHECK(filter.contains_prefix("user") && filter.contains_prefix("zz"));
  CHECK(!filter.contains_prefix("team") && filter.hasher() != bw::hasher());
}

}  // namespace

int main() {
  equal_bytes_are_one_key();
  equal_integers_are_one_key();
  for (int count : {0, 1, 1024, 2500}) every_range_builds_the_same_filter(count);
  batch_answers_equal_single_ones();
  a_failed_batch_answers_maybe_from_there_on();
  prefixes();
}
