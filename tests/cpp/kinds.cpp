// What some kinds and key rules add, and the names and abilities that the library gives.

#include <list>

#include "support.hpp"

namespace {

using namespace std::literals;

void every_kind_is_sized_and_described_as_the_library_has_it() {
  for (const bw::kind kind : every<bw::kind>()) {
    check_case = bw::name_of(kind);
    const bw::geometry shape = bw::plan(kind, 1234, 0.003);
    CHECK(bw::geometry_bytes(shape) == bloomwire_geometry_bytes(&shape));
    bw::status status;
    const bool removes = bw::supports(kind, bw::ability::remove);
    const auto wanted = bw::sizing().kind(kind).keys(1234).rate(0.003).removable(removes);
    bw::filter filter(wanted.plan(), {}, &status);
    CHECK(status.ok() == bw::supports(kind, bw::ability::insert));
    CHECK(!filter.remove(1, &status) && status.ok() == removes);
  }
  check_case = "";
  CHECK(bw::name_of(bw::kind::timed) == "timed"sv && bw::name_of(bw::hash::mix64) == "mix64"sv);
  CHECK(bw::name_of(bw::key_type::hex) == "hex"sv);
  CHECK(bw::status(BLOOMWIRE_ERROR_KEY_LENGTH).name() == "KEY_LENGTH"sv);
}

void every_kind_and_hash_keeps_its_keys_and_its_rate() {
  for (const bw::kind kind : every<bw::kind>()) {
    check_case = bw::name_of(kind);
    for (const bw::hash function : every<bw::hash>()) {
      const auto file = holding(kind, range(0, 5000), bw::options().hash(function)).to_bytes();
      const auto filter = bw::filter::view(file);
      CHECK(found(filter, range(0, 5000)) == 5000 && found(filter, range(5000, 25'000)) < 45);
    }
  }
  check_case = "";
}

void an_elastic_filter_grows_merges_and_folds() {
  bw::filter whole = bw::filter::elastic(0.01), few = whole, many = whole;
  whole.insert_batch(range(0, 50'000));
  few.insert_batch(range(0, 10));
  many.insert_batch(range(10, 50'000));
  CHECK((few |= many) == whole);
  bw::status status;
  whole.remove(1, &status);
  FAILS(NOT_REMOVABLE, status.code());
  whole.fold(0.01);
  CHECK(whole.file_len() < 50'000 * 12 / 8 && found(whole, range(0, 50'000)) == 50'000);

  bw::fixed_filter<2048> counted(bw::sizing().rate(1e-6).max_keys(100).removable().plan());
  counted.insert_batch(range(0, 101), &status);
  FAILS(FULL, status.code());
  CHECK(!counted.insert(0) && counted.remove(0) && counted.count(0) == 1);
}

void a_timed_filter_forgets_by_its_clock() {
  bw::filter recent(bw::plan(bw::kind::timed, 100, 1e-6));
  bw::status status;
  recent.advance(1, &status);
  FAILS(NO_CLOCK, status.code());
  recent.start_clock(60, 1000);
  recent.insert_batch({"ada", 7});
  CHECK(recent.advance(1060) && !recent.advance(1060) && recent.contains("ada"));
  CHECK(recent.contains_at(7, 1060) && !recent.contains_at("ada", 1120) && recent.contains("ada"));
  CHECK(recent.clock().duration == 60 && recent.clock().now == 1060);
  CHECK(recent.advance(1120) && !recent.contains("ada"));
}

void a_wall_clock_runs_by_itself() {
  const bw::geometry shape = bw::plan(bw::kind::timed, 100, 1e-6);
  bw::filter recent(shape), stored(shape);
  recent.start_wall_clock(10min);
  CHECK(recent.clock().duration == 600'000 && recent.clock().unit == BLOOMWIRE_CLOCK_MILLIS);

  stored.start_clock(600, recent.clock().now / 1000 - 3600);
  CHECK(stored.insert("old") && stored.contains("old"));
  stored.set_clock_unit(bw::clock_unit::seconds);
  CHECK(!stored.contains("old") && stored.insert("new") && stored.contains("new"));
  bw::status status;
  stored.advance(1, &status);
  FAILS(CLOCK_BEHIND, status.code());
}

void a_tick_may_wrap() {
  bw::filter recent(bw::plan(bw::kind::timed, 100, 1e-6));
  recent.start_clock(60, UINT32_MAX - 10);
  recent.insert("ada");
  CHECK(recent.advance_tick(20) && recent.contains("ada"));
  CHECK(recent.advance_tick(200) && !recent.contains("ada"));
}

void a_value_and_its_text_are_one_key() {
  const std::array<std::uint8_t, 4> address = {192, 0, 2, 7};
  for (const bw::kind kind : every<bw::kind>()) {
    for (const bw::hash function : {bw::hash::siphash13, bw::hash::xxh3}) {
      const auto how = bw::options().hash(function);
      // A list that is no array is hashed key by key, as it comes.
      const bw::filter filter =
          holding(kind, std::list<std::string>(std::begin(spellings), std::end(spellings)), how);
      CHECK(filter == holding(kind, spellings, how));
      CHECK(filter.contains(-7) && filter.contains(12345678) && filter.contains(address));
    }
  }
  CHECK(!holding(bw::kind::classic, spellings, bw::options().verbatim()).contains(7));
}

void reporting_stops_before_new_keys_are_called_repeats() {
  bw::filter seen(1000, 0.001);
  std::vector<bool> is_new;
  bw::status status;
  seen.insert_batch_reporting(range(0, 10'000), std::back_inserter(is_new), &status);
  FAILS(OVERFULL, status.code());
  CHECK(seen.estimated_rate() < 0.002);
  bw::concurrent(1000, 0.001).insert_batch_reporting(range(0, 10'000), is_new.begin(), &status);
  FAILS(OVERFULL, status.code());
}

void a_cuckoo_filter_removes_and_says_when_it_is_full() {
  bw::filter filter(bw::plan(bw::kind::cuckoo, 100, 1e-6));
  bw::status status;
  filter.insert_batch({"ada", "ada"});
  CHECK(filter.count("ada") == 2 && filter.remove("ada") && filter.remove("ada"));
  CHECK(!filter.contains("ada"));
  filter.insert_batch(range(0, 1000), &status);
  FAILS(FULL, status.code());
  CHECK(found(filter, range(0, 100)) == 100);
}

void an_exact_list_passes_no_listed_key() {
  const std::vector<int> members = range(0, 3000), listed = range(3000, 20'000);
  bw::builder builder(0.1), spilling(0.1);
  builder.insert_batch(members);
  CHECK(!builder.build().is_exact() && found(builder.build(), listed) > 1000);
  builder.exclude_batch(listed.begin(), listed.end());
  bw::filter exact = builder.build();
  CHECK(exact.is_exact() && found(exact, members) == 3000 && found(exact, listed) == 0);

  spilling.set_threads(2);
  spilling.spill_to(".", 1024);
  spilling.exclude_batch(listed);
  spilling.insert_batch(members.rbegin(), members.rend());
  spilling.insert(exact.hasher().digest(0));
  CHECK(spilling.build() == exact);

  bw::builder next = bw::builder::amending(exact);
  next.insert_batch(range(0, 3010));
  next.exclude_batch(range(3010, 20'000));
  const bw::filter amended = next.build();
  CHECK(found(amended, listed) == 10 && amended.amendment()->changes == 10 && !exact.amendment());

  bw::status status;
  exact.insert(1, &status);
  FAILS(IMMUTABLE, status.code());
  builder.exclude_batch({"ada", 7}, &status);
  FAILS(CONFLICT, status.code());
  CHECK(builder.is_conflict(7) && !builder.is_conflict("ada"));
  CHECK(!bw::builder(2.0, {}, &status).is_conflict(7));
  FAILS(INVALID_RATE, status.code());
}

void one_entry_of_a_blocklist_covers_many_keys() {
  const std::list<std::string> names = {"||ads.example^", "@@ok.ads.example"};
  const std::array<std::uint8_t, 4> inside = {192, 0, 2, 7};
  for (const bw::kind kind : {bw::kind::blocked, bw::kind::elastic, bw::kind::static_}) {
    auto how = bw::options().hash(bw::hash::xxh3);
    const bw::filter domains = holding(kind, names, how.key_type(bw::key_type::domain));
    CHECK(domains.contains("EU.ads.example.") && !domains.contains("ok.ads.example"));
    const bw::filter blocks = holding(kind, std::list{"192.0.2.0/24"}, how.key_type(bw::key_type::ip));
    CHECK(blocks.contains(inside) && !blocks.contains("192.0.3.0"));
  }
  bw::blocked_filter<bw::hash::xxh3> typed(100, 1e-6, bw::options().key_type(bw::key_type::domain));
  CHECK(typed.insert("||ads.example^") && typed.contains("eu.ads.example"));
}

void text_rules() {
  bw::blocked_filter<bw::hash::xxh3> names(100, 1e-6, bw::options().unicode(bw::unicode::caseless));
  bw::status status;
  names.insert("Stra\xc3\x9f" "e");
  CHECK(names.contains("STRASSE") && !names.contains("strase"));
  CHECK(names.contains("\xff", &status));
  FAILS(INVALID_TEXT, status.code());
  names.insert(65, &status);
  FAILS(INTEGER_AS_TEXT, status.code());
  names.insert_batch({"a", 65}, &status);
  FAILS(INTEGER_AS_TEXT, status.code());
}

void an_external_filter_gives_its_metadata() {
  bw::filter made(10, 0.01);
  made.set_metadata("version 7");
  const auto file = made.to_bytes();
  const auto read = [&](std::uint64_t offset, void* to, std::size_t len) {
    return offset + len <= file.size() && memcpy(to, file.data() + offset, len);
  };
  char start[7];
  CHECK(bw::filter::external(read).read_metadata(start) == 9);
  CHECK(std::string_view(start, 7) == "version");
}

}  // namespace

int main() {
  every_kind_is_sized_and_described_as_the_library_has_it();
  every_kind_and_hash_keeps_its_keys_and_its_rate();
  an_elastic_filter_grows_merges_and_folds();
  a_timed_filter_forgets_by_its_clock();
  a_wall_clock_runs_by_itself();
  a_tick_may_wrap();
  a_value_and_its_text_are_one_key();
  reporting_stops_before_new_keys_are_called_repeats();
  a_cuckoo_filter_removes_and_says_when_it_is_full();
  an_exact_list_passes_no_listed_key();
  one_entry_of_a_blocklist_covers_many_keys();
  text_rules();
  an_external_filter_gives_its_metadata();
}
