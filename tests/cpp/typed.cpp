// blocked_filter against filter, and copies and equality of both.

#include "support.hpp"

namespace {

using by_mix64 = bw::blocked_filter<bw::hash::mix64>;
using by_xxh3 = bw::blocked_filter<bw::hash::xxh3>;

static_assert(std::is_nothrow_move_constructible_v<by_mix64>);
static_assert(std::is_nothrow_move_assignable_v<by_mix64>);

// A handle that could move the bits unseen is not given out.
static_assert(std::is_same_v<decltype(by_mix64().c_handle()), const bloomwire_filter*>);
static_assert(std::is_same_v<decltype(bw::filter().c_handle()), bloomwire_filter*>);

constexpr bw::secret secret = {1, 2, 3};

// Each key has an allocation of its own length, so that a sanitizer sees a read beside it.
std::vector<std::uint8_t> bytes_for(int index) {
  std::vector<std::uint8_t> made(static_cast<std::size_t>(index % 2 ? 8 : index / 2 % 140));
  auto state = static_cast<std::uint32_t>(index);
  for (auto& byte : made) byte = static_cast<std::uint8_t>((state = state * 69069 + 1) >> 24);
  return made;
}

template <class Typed, class Key>
void same_query(const Typed& typed, const bw::filter& plain, const Key& key) {
  bw::status ours(-99), theirs;
  CHECK(typed.contains(key, &ours) == plain.contains(key, &theirs));
  STATUS(theirs.code(), ours.code());
}

template <class Typed, class Key>
void same_insert(Typed& typed, bw::filter& plain, const Key& key) {
  bw::status ours(-99), theirs;
  CHECK(typed.insert(key, &ours) == plain.insert(key, &theirs));
  STATUS(theirs.code(), ours.code());
}

template <bw::hash Function>
void agrees_with_the_library(bw::options how, const std::optional<bw::secret>& key = {}) {
  how.hash(Function);
  // These rates take 4, 8 and 16 hashes.
  for (const double rate : {0.1, 0.01, 1e-5}) {
    bw::blocked_filter<Function> typed(600, rate, how);
    bw::filter plain(bw::plan(bw::kind::blocked, 600, rate), how);
    for (int i = 0; i < 600; ++i) {
      same_insert(typed, plain, bytes_for(i));
      same_insert(typed, plain, i % 200 - 100);
    }
    for (const std::string& text : spellings) {
      same_insert(typed, plain, text);
      if (text.size() == 8) same_insert(typed, plain, bwi_load64(bw::bytes(text).data()));
    }
    same_insert(typed, plain, bw::hasher().digest("any"));
    same_insert(typed, plain, static_cast<const char*>(nullptr));
    CHECK(typed == plain);

    const auto file = plain.to_bytes();
    const auto view = bw::blocked_filter<Function>::view(file, key);
    const bw::blocked_filter<Function> adopted(bw::filter::view(file, key));
    for (int i = 0; i < 1200; ++i) {
      same_query(typed, plain, bytes_for(i));
      same_query(view, plain, bytes_for(i));
      same_query(view, plain, i - 600);
      same_query(adopted, plain, i - 600);
    }
    same_query(view, plain, bw::hasher().digest("any"));
  }
}

void other_files_are_refused_by_name() {
  bw::status status;
  bw::filter classic(bw::plan(bw::kind::classic, 10, 0.01), bw::options().hash(bw::hash::xxh3));
  CHECK(!by_xxh3::from_bytes(classic.to_bytes(), {}, &status).is_open());
  FAILS(MISMATCH_KIND, status.code());
  CHECK(!by_xxh3(std::move(classic), &status).is_open() && classic.is_open());

  by_mix64(100, 0.01).save("numbers.bloom");
  const by_xxh3 refused = by_xxh3::load("numbers.bloom", {}, &status);
  FAILS(MISMATCH_HASH, status.code());
  CHECK(refused.contains(1, &status));
  FAILS(INVALID_HANDLE, status.code());
  CHECK(!by_mix64::load("missing.bloom", {}, &status).is_open());
  FAILS(IO, status.code());
  CHECK(!by_mix64(100, 2.0, &status).is_open());
  FAILS(INVALID_RATE, status.code());
  CHECK(!by_mix64(100, 0.01, bw::options().hash(bw::hash::xxh3), &status).is_open());
  FAILS(MISMATCH_HASH, status.code());

  by_mix64 mapped = by_mix64::map("numbers.bloom");
  CHECK(!mapped.insert(1, &status) && !mapped.contains(1));
  FAILS(READ_ONLY, status.code());
  by_mix64 copy = mapped;
  CHECK(copy.insert(1) && copy.contains(1) && copy != mapped);
}

// Whatever moves the bits, and by whichever door, no call may use their old place.
template <class Change>
void survives(Change change) {
  by_mix64 typed(100'000, 0.01);
  typed.insert_batch(range(0, 500));
  change(typed);
  CHECK(found(typed, range(0, 500)) == 500);
  for (const int key : range(500, 600)) typed.insert(key);
  CHECK(found(bw::filter::from_bytes(typed.to_bytes()), range(0, 600)) == 600);
}

void changes_keep_every_key() {
  static const std::string note(5000, 'n');
  survives([](by_mix64& f) { f.fold(0.01); });
  survives([](by_mix64& f) { f.fold_to(2048); });
  survives([](by_mix64& f) { f.set_metadata(note); });
  survives([](bw::filter_base& f) { f.fold(0.01); });
  survives([](bw::filter_base& f) { f.set_metadata(note); });
  survives([](bw::filter_base& f) { f.clear(), f.insert_batch(range(0, 500)); });
  survives([](by_mix64& f) { f |= by_mix64(f); });
  survives([](by_mix64& f) { f = by_mix64(f); });
  survives([](bw::filter_base& f) { OK(f.with_c_handle(bloomwire_fold_to, 2048U)); });
  survives([](by_mix64& f) {
    by_mix64 taken = std::move(f);
    CHECK(!f.is_open() && f.contains(-1));
    f = taken;
  });
}

// The library checks that a filter is open, and an inlined call does not: so a handle that is set
// aside behind the object's back shows which of the two answers.
void changes_do_not_end_the_inlining() {
  struct inspected : by_mix64 {
    using by_mix64::by_mix64;
    bool inlines() {
      const bloomwire_filter kept = std::exchange(*handle(), bloomwire_filter{});
      const bool answered = !contains(-1);
      *handle() = kept;
      return answered;
    }
  } typed(100'000, 0.01);
  bw::filter_base& any = typed;
  CHECK(any.c_handle() != nullptr && typed.inlines());
  any.fold_to(8192);
  CHECK(typed.inlines());
  OK(any.with_c_handle(bloomwire_set_metadata, "note", 4U));
  CHECK(typed.inlines());
}

void copies_are_equal_and_apart() {
  for (const bw::kind kind : every<bw::kind>()) {
    const bw::filter first = holding(kind, range(0, 1));
    bw::filter second = first, third;
    CHECK(second == first && third != first && third == bw::filter(third));
    if (bw::supports(kind, bw::ability::insert)) {
      second.insert("grace");
      CHECK(second != first && !first.contains("grace"));
    }
    third = second = first;
    CHECK(third == first);
    third.set_metadata("note");
    CHECK(third != first);
  }
  const bw::geometry shape = bw::plan(bw::kind::blocked, 100, 0.01);
  CHECK(bw::filter(shape) != bw::filter(shape, bw::options().secret(secret)));
}

}  // namespace

int main() {
  for (const std::uint64_t seed : {0ULL, 0xfedcba9876543210ULL}) {
    const auto seeded = [seed] { return bw::options().seed(seed); };
    agrees_with_the_library<bw::hash::mix64>(seeded());
    agrees_with_the_library<bw::hash::xxh3>(seeded());
    agrees_with_the_library<bw::hash::xxh3>(seeded().key_length(8));
    agrees_with_the_library<bw::hash::xxh3>(seeded().key_length(20));
    agrees_with_the_library<bw::hash::xxh3>(seeded().ignore_case());
    agrees_with_the_library<bw::hash::xxh3>(seeded().key_type(bw::key_type::hex));
    agrees_with_the_library<bw::hash::xxh3>(seeded().key_type(bw::key_type::integer));
    agrees_with_the_library<bw::hash::xxh3>(seeded().key_type(bw::key_type::integer).verbatim());
    agrees_with_the_library<bw::hash::siphash13>(seeded());
    agrees_with_the_library<bw::hash::siphash13>(seeded().prefix(5));
    agrees_with_the_library<bw::hash::siphash13>(seeded().secret(secret), secret);
  }
  other_files_are_refused_by_name();
  changes_keep_every_key();
  changes_do_not_end_the_inlining();
  copies_are_equal_and_apart();
}
