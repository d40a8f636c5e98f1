// Every class and function of bloomwire.hpp.
#include <algorithm>
#include <array>
#include <bloomwire.hpp>
#include <cassert>
#include <cstring>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <list>
#include <numeric>
#include <set>
#include <string>
#include <vector>

namespace bw = bloomwire;

template <class... Values>
static void show(const Values&... values) {
  ((std::cout << values << ' '), ...) << '\n';
}

static unsigned sum(bw::bytes all) {
  const auto* first = static_cast<const std::uint8_t*>(static_cast<const void*>(all.data()));
  return std::accumulate(first, first + all.size(), 0u,
                         [](unsigned total, std::uint8_t byte) { return total * 31 + byte; });
}

static bool has_ada(const bw::filter_base& filter) { return filter.contains("ada"); }

static void sizing() {
  constexpr bw::geometry by_hand = {BLOOMWIRE_KIND_COUNTING, 3, 0, 0, 1000, 100, 0.05};
  static_assert(bw::geometry_bytes(by_hand) == 504);
  const bw::geometry ring =
      bw::sizing().kind(bw::kind::window).keys(1000).rate(0.01).hashes(6).generations(3).plan();
  show(ring.cells, bw::bytes_at(ring, 10), bw::rate_at(ring, 1000));
  show(bw::sizing().bytes(4096).rate(0.01).plan().capacity);
  show(bw::sizing().keys(1000).bits_per_key(10).plan().cells);
  show(bw::plan(bw::kind::by_rate, 1000, 0.01).kind, bw::textbook(1000000, 0.01).bits);
}

static void one_kind(bw::kind kind, bw::hash hash, bw::parts code) {
  const bw::geometry shape = bw::plan(kind, 120, 0.01);
  const bw::options how = bw::options().hash(hash).seed(7);
  bw::filter filter(shape, how);
  std::vector<std::uint64_t> numbers(100);
  std::iota(numbers.begin(), numbers.end(), 0);
  filter.insert_batch(numbers);
  const bool is_new = filter.insert("ada");
  filter.set_metadata("list 7");
  int passed = 0;
  for (int key = 1000; key < 11000; ++key) passed += filter.contains(key);
  assert(filter.kind() == kind && filter.geometry().cells == shape.cells && filter.is_open());
  show(is_new, passed, filter.estimated_keys(), filter.estimated_rate(), filter.is_overfull(),
       filter.metadata(), filter.info().layers, sum(filter.payload()));

  std::vector<std::uint8_t> file = filter.to_bytes(), again(filter.file_len()), memory(4096);
  filter.write(again);
  assert(filter.write_at(0, again) == file.size() && again == file);
  auto read = [&](std::uint64_t offset, void* to, std::size_t len) {
    return std::memcpy(to, file.data() + offset, len) != nullptr;
  };
  const bw::bytes payload = filter.payload();
  assert(has_ada(bw::filter::from_bytes(file)) && has_ada(bw::filter::copy(filter)));
  assert(has_ada(bw::filter::view(file)) && has_ada(bw::filter::view_with(code, file)));
  assert(has_ada(bw::filter::view_unverified(file)));
  assert(has_ada(bw::filter::view_payload(shape, how, {payload.data(), payload.size()})));
  assert(has_ada(bw::filter::resume(again)) && has_ada(bw::filter::resume_with(code, again)));
  assert(has_ada(bw::filter::external(read)) && has_ada(bw::filter::external_with(code, read)));
  assert(!has_ada(bw::filter::init(shape, how, memory)));
  assert(!has_ada(bw::filter::init_with(code, shape, how, {memory.data(), memory.size()})));
  assert(!has_ada(bw::fixed_filter<4096>(shape, how)));
  assert(!has_ada(bw::fixed_filter<4096>(code, shape, how)));

  bw::status counted, removed, turned;
  const std::uint32_t count = filter.count("ada", &counted);
  const bool was_there = filter.remove("ada", &removed);
  filter.turn(&turned);
  show(" ", sum(file), count, counted.code(), was_there, removed.ok(), turned.code());
  filter.clear();
  assert(!filter.contains(7));
}

static void keys() {
  bw::fixed_filter<2048> filter(1000, 0.01);
  filter.set_kernel("scalar");
  const char* pointer = "pointer";
  filter.insert(pointer), filter.insert(std::string("string"));
  filter.insert(std::string_view("view")), filter.insert(std::array<std::uint8_t, 2>{1, 2});
  filter.insert(bw::key("raw", 3)), filter.insert(-7), filter.insert(7ull), filter.insert(short{9});
  filter.insert_batch(std::list<std::string>{"a", "b"});
  filter.insert_batch(std::set<int>{10, 11});
  const std::string_view words[] = {"a", "c", "c"};
  std::vector<bool> answers;
  filter.insert_batch_reporting(words, std::back_inserter(answers));
  filter.contains_batch(std::vector<long>{-7, 10, 12}, std::back_inserter(answers));
  std::copy(answers.begin(), answers.end(), std::ostream_iterator<bool>(std::cout));

  const bw::hasher hasher = filter.hasher();
  assert(hasher == bw::hasher() && hasher != bw::hasher(bw::options().seed(1)));
  const bw::digest digest = hasher.digest("ada");
  const bool is_new = filter.insert(digest);
  show("", is_new, filter.contains(hasher.digest_parts({"a", "da"})), sum(filter.payload()));
  assert(bloomwire_contains(filter.c_handle(), "ada", 3) == 1 && hasher.c_handle() != nullptr);
}

static void rules_and_files() {
  const bw::secret secret{1, 2, 3};
  bw::options how;
  how.secret(secret).ignore_case().prefix(2).key_length(3).key_type(bw::key_type::hex);
  bw::filter filter(bw::plan(bw::kind::classic, 100, 0.01), how);
  filter.insert("ADZ");
  show(filter.contains_prefix("zz"), sum(filter.to_bytes()), how.c_options().prefix,
       static_cast<int>(bw::key_type::text), static_cast<int>(bw::key_type::integer));
  filter.save("ruled.bloom");
  assert(has_ada(bw::filter::load(std::string("ruled.bloom"), secret)));
  assert(has_ada(bw::filter::map(std::filesystem::path("ruled.bloom"), secret)));
  assert(has_ada(bw::filter::map_unverified(bw::path("ruled.bloom"), secret)));

  bw::status status;
  const bw::filter missing = bw::filter::load("missing.bloom", {}, &status);
  show(missing.is_open(), has_ada(missing), status.code(), status.system_error() == ENOENT);
  try {
    filter.insert("too long");
  } catch (const bw::error& error) {
    const std::runtime_error& plain = error;
    show(error.status().code(), std::strcmp(plain.what(), error.status().message()));
  }
  assert(*bw::version() != 0);
}

static void combining() {
  bw::filter counting(bw::plan(bw::kind::counting, 1000, 0.01)), a;
  std::array<std::uint8_t, 2048> memory{};
  counting.insert("ada");
  a = bw::filter::to_classic(counting);
  bw::filter b = bw::filter::to_classic_in(counting, memory);
  a.insert(1), b.insert(2);
  show(a.estimated_union(b), a.estimated_intersection(b));
  a |= b, b &= a, b.intersect_with(a), a.union_with(b);
  a.fold_to(512), b.fold(0.001);
  const bw::filter moved = std::move(a);
  show(sum(moved.payload()), sum(b.payload()));
}

static void concurrent() {
  const bw::geometry shape = bw::plan(bw::kind::blocked, 1000, 0.01);
  alignas(64) static std::uint8_t memory[2048], spare[2048];
  bw::concurrent first(1000, 0.01), second(shape), third;
  third = bw::concurrent::init(shape, {}, memory);
  first.insert_batch(std::vector<int>{1, 2});
  second.union_with(first.snapshot());
  third.union_with(second.snapshot_in(spare));
  bool answers[2];
  third.contains_batch(std::array<int, 2>{2, 3}, answers);
  const bool is_new = third.insert("ada");
  show(answers[0], answers[1], is_new, third.contains("ada"), third.c_handle() != nullptr);
}

int main() {
  std::cout << std::setprecision(3);
  sizing();
  const std::pair<bw::kind, const bloomwire_kind_part*> kinds[] = {
      {bw::kind::classic, bloomwire_use_classic()},   {bw::kind::blocked, bloomwire_use_blocked()},
      {bw::kind::counting, bloomwire_use_counting()}, {bw::kind::scalable, bloomwire_use_scalable()},
      {bw::kind::window, bloomwire_use_window()},
  };
  for (const auto& [kind, code] : kinds) {
    one_kind(kind, bw::hash::siphash13, {code, bloomwire_use_siphash13()});
    one_kind(kind, bw::hash::xxh3, {code, bloomwire_use_xxh3()});
  }
  keys();
  rules_and_files();
  combining();
  concurrent();
}
