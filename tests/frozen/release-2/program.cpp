// Every name that the second release adds to bloomwire.hpp.
#include <bloomwire.hpp>
#include <iostream>
#include <iterator>
#include <string>
#include <vector>

namespace bw = bloomwire;

enum class badge { first = 1 };

struct account {
  std::string tenant, user;
};

template <>
struct bloomwire::key_of<account> {
  std::string operator()(const account& a) const { return a.tenant + '/' + a.user; }
};

template <class... Values>
void show(const Values&... values) {
  ((std::cout << values << ' '), ...) << "|\n";
}

template <bw::hash Function>
void inlined() {
  using blocked = bw::blocked_filter<Function>;
  blocked ids(1000, 0.01, bw::options().seed(7));
  ids.insert(badge::first);
  ids.insert(account{"acme", "ada"});
  ids.fold(0.01);
  ids.fold_to(64);
  ids.set_metadata("list 7");
  ids.save("ids.bloom");
  const auto file = ids.to_bytes();
  const blocked copy = ids, adopted(bw::filter::load("ids.bloom"));
  show(bw::name_of(Function), copy.contains(1), adopted.contains("acme/ada"), blocked(10, 0.01).contains(1), file.size());
  show(blocked::load("ids.bloom") == ids, blocked::map("ids.bloom") == ids, blocked::from_bytes(file) == ids,
       blocked::view(file) != ids);
}

int main() {
  inlined<bw::hash::mix64>();
  inlined<bw::hash::xxh3>();
  inlined<bw::hash::siphash13>();
  for (const bw::kind kind : {bw::kind::static_, bw::kind::cuckoo, bw::kind::timed}) {
    using can = bw::ability;
    for (const can ability : {can::insert, can::remove, can::merge, can::fold, can::turn, can::share, can::expire}) {
      std::cout << bw::supports(kind, ability);
    }
    show("", bw::name_of(kind), bw::name_of(bw::key_type::hex));
  }

  const std::vector<int> numbers = {1, 2, 3, 4};
  bw::status status;
  bw::builder builder(0.01, bw::options().unicode(bw::unicode::none));
  builder.set_threads(1);
  builder.spill_to(".", 1 << 20);
  builder.insert(account{"acme", "ada"});
  builder.insert_batch({"bob", "lin"});
  builder.insert_batch(numbers.begin(), numbers.begin() + 2);
  builder.exclude_batch({"eve"});
  builder.exclude_batch(numbers.begin() + 2, numbers.end());
  builder.exclude("bob", &status);
  show(status.name(), builder.is_conflict("bob"), builder.c_handle() != nullptr);
  const bw::filter exact = builder.build();
  std::vector<bool> answers;
  exact.contains_batch(numbers.begin(), numbers.end(), std::back_inserter(answers));
  show(exact.is_exact(), answers[0], answers[1], answers[2], answers[3]);

  bw::filter cuckoo(bw::plan(bw::kind::cuckoo, 100, 0.01), bw::options().unicode(bw::unicode::nfc));
  const account accounts[] = {{"acme", "\u00e9"}, {"acme", "e\u0301"}};
  cuckoo.insert_batch_reporting(std::begin(accounts), std::end(accounts), answers.begin());
  bw::filter copy = cuckoo;
  show(answers[0], answers[1], copy.remove(cuckoo.hasher().digest(accounts[0])));
  show(copy.count(accounts[1]), copy == cuckoo);

  bw::filter timed(bw::plan(bw::kind::timed, 100, 0.01), bw::options().unicode(bw::unicode::caseless));
  timed.start_clock(600, 1000);
  timed.insert("Stra\u00dfe");
  timed.set_metadata("list 7");
  std::string note(4, ' ');
  show(timed.advance(1600), timed.contains_at("STRASSE", 1700), timed.contains_at("STRASSE", 2400));
  show(timed.clock().now, timed.read_metadata(note), note);

  bw::concurrent shared(100, 0.01);
  shared.insert_batch(std::begin(accounts), std::end(accounts));
  show(shared.contains(shared.snapshot().hasher().digest(accounts[0])));
}
