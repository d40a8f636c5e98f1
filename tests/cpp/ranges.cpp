// Ranges whose keys do not last, and the other ways to spell a batch or a key.

#include <deque>
#include <list>
#if __cplusplus >= 202002L
#include <ranges>
#endif

#include "support.hpp"

namespace {

enum class port : std::uint16_t { https = 443 };
enum level { below = -1 };
enum class letter : char { a = 'a' };

struct account {
  std::string tenant;
  int number;
};
struct ticket {
  int number;
};

}  // namespace

template <>
struct bloomwire::key_of<account> {
  std::string operator()(const account& of) const {
    return of.tenant + '/' + std::to_string(of.number);
  }
};
template <>
struct bloomwire::key_of<ticket> {
  int operator()(ticket of) const { return of.number; }
};

namespace {

static_assert(!std::is_convertible_v<letter, bw::key>);
static_assert(!std::is_convertible_v<std::byte, bw::key>);

// Every length from 0 to 299, in no order.
std::string text(int index) {
  std::string made = std::to_string(index);
  made.resize(static_cast<std::size_t>(index % 5 ? index * 7 % 40 : index / 5 % 300), '.');
  return made;
}

// It claims to be a forward iterator, like a tokenizer's, but drops each key at the next step.
template <class Reference>
class fleeting {
 public:
  using iterator_category = std::forward_iterator_tag;
  using value_type = std::remove_cv_t<std::remove_reference_t<Reference>>;
  using difference_type = std::ptrdiff_t;
  using pointer = void;
  using reference = Reference;

  explicit fleeting(int index) : index_(index), own_(text(index)) {}

  Reference operator*() const {
    if constexpr (std::is_same_v<Reference, const std::string_view&>) {
      return view_ = own_;
    } else {
      return own_;
    }
  }
  fleeting& operator++() {
    own_ = text(++index_);
    return *this;
  }
  bool operator!=(const fleeting& other) const { return index_ != other.index_; }

 private:
  int index_;
  std::string own_;
  mutable std::string_view view_;
};

template <class It>
void behaves_as_single_calls(It first, It last, int count, bw::hash function) {
  const bw::geometry shape = bw::plan(bw::kind::blocked, 3000, 0.01);
  const auto how = bw::options().hash(function).seed(9);
  bw::filter single(shape, how), batch = single, reporting = single;
  bw::concurrent shared(shape, how);
  std::vector<bool> was_new, reported, answers;
  for (int i = 0; i < count; ++i) was_new.push_back(single.insert(text(i)));

  batch.insert_batch(first, last);
  CHECK(batch == single);
  shared.insert_batch(first, last);
  CHECK(shared.snapshot() == single);
  reporting.insert_batch_reporting(first, last, std::back_inserter(reported));
  CHECK(reported == was_new);
  single.contains_batch(first, last, std::back_inserter(answers));
  CHECK(answers == std::vector<bool>(static_cast<std::size_t>(count), true));
}

template <class Reference>
void no_key_is_held_past_its_step(int count) {
  for (const bw::hash function : {bw::hash::siphash13, bw::hash::xxh3}) {
    behaves_as_single_calls(fleeting<Reference>(0), fleeting<Reference>(count), count, function);
  }
}

void containers_and_views(int count) {
  std::deque<std::string> keys;
  for (int i = 0; i < count; ++i) keys.push_back(text(i));
  behaves_as_single_calls(keys.begin(), keys.end(), count, bw::hash::siphash13);
#if __cplusplus >= 202002L
  bw::filter single(1000, 0.01), made = single, reused = single;
  std::string buffer;
  single.insert_batch(keys);
  made.insert_batch(std::views::iota(0, count) | std::views::transform(text));
  reused.insert_batch(std::views::iota(0, count) |
                      std::views::transform([&](int i) { return std::string_view(buffer = text(i)); }));
  CHECK(made == single && reused == single);
#endif
}

void a_failure_in_a_copied_batch_answers_maybe_from_there_on() {
  const bw::filter filter(bw::plan(bw::kind::blocked, 100, 0.01), bw::options().key_length(2));
  for (const std::size_t wrong_length : {3u, 500u}) {
    std::list<std::string> keys(2000, "ab");
    keys.insert(keys.end(), std::string(wrong_length, 'x'));
    keys.insert(keys.end(), 2000, "ab");
    std::vector<int> answers;
    bw::status status;
    filter.contains_batch(keys, std::back_inserter(answers), &status);
    FAILS(KEY_LENGTH, status.code());
    CHECK(answers.size() == 4001 && std::count(answers.begin() + 2000, answers.end(), 1) == 2001);
  }
}

void braced_lists_and_pairs() {
  bw::filter filter(100, 1e-9);
  bw::status status;
  filter.insert_batch({"ada", "grace"});
  filter.insert_batch({1, 2}, &status);
  filter.insert_batch({std::string("lin"), 3, port::https});
  int numbers[] = {1, 4, 443}, answers[3];
  filter.contains_batch({"ada", "edith", "lin"}, answers);
  CHECK(answers[0] && !answers[1] && answers[2]);
  // A range, an output and a status, although the first two have the types of an iterator pair.
  filter.contains_batch(numbers, answers, &status);
  CHECK(answers[0] && !answers[1] && answers[2]);
  CHECK(filter.contains_batch(numbers + 1, numbers + 3, answers) == answers + 2 && answers[1]);
}

void a_tuple_is_one_key(bool ignore_case) {
  const auto how = bw::options().ignore_case(ignore_case);
  const std::vector<std::pair<std::string, int>> rows = {{"Acme", 443}, {"b", -1}};
  for (const bw::kind kind : every<bw::kind>()) {
    const bw::filter filter = holding(kind, rows, how);
    CHECK(filter.contains(std::tuple("Acme", "443")) && filter.contains(std::tuple("b", below)));
    CHECK(filter.contains(std::tuple("ACME", port::https)) == ignore_case);
    CHECK(!filter.contains(std::tuple("Acme4", 43)) && !filter.contains(std::tuple(443, "Acme")));
    CHECK(filter.contains(filter.hasher().digest(std::tie(rows[0].first, rows[0].second))));
  }
  bw::concurrent shared(bw::plan(bw::kind::blocked, 100, 1e-6), how);
  bool is_new[2];
  CHECK(shared.insert(rows[1]) && shared.insert(std::tuple("alone")) && shared.contains("alone"));
  shared.insert_batch_reporting(rows, is_new);
  CHECK(is_new[0] && !is_new[1]);

  bw::status status;
  holding(bw::kind::classic, range(0, 1), bw::options().key_length(8)).contains_batch(rows, is_new, &status);
  FAILS(KEY_LENGTH, status.code());
  CHECK(is_new[0] && is_new[1]);
}

void enums_and_own_types() {
  bw::filter filter(bw::plan(bw::kind::counting, 100, 1e-9));
  const account ada{"a tenant whose name needs the heap", 7};
  CHECK(filter.insert(port::https) && filter.contains(443));
  CHECK(filter.insert(below) && filter.contains(-1));
  CHECK(filter.insert(ada) && filter.contains(ada.tenant + "/7") && filter.contains(ada));
  filter.insert_batch(std::vector{ada, account{"b", 8}});
  filter.insert_batch(std::vector{ticket{5}});
  filter.insert_batch(std::vector{port{80}});
  CHECK(filter.contains("b/8") && filter.contains(5) && filter.contains(80));
  CHECK(filter.count(ada) == 2 && filter.remove(ada));

  const bw::digest hashed = filter.hasher().digest(ada);
  CHECK(filter.count(hashed) == 1 && filter.remove(hashed) && !filter.contains(ada));
  bw::concurrent shared(100, 1e-9);
  CHECK(shared.insert(hashed) && shared.contains(hashed) && shared.contains(ada));
}

}  // namespace

int main() {
  for (const int count : {0, 1, 3000}) {
    no_key_is_held_past_its_step<const std::string&>(count);
    no_key_is_held_past_its_step<std::string>(count);
    no_key_is_held_past_its_step<const std::string_view&>(count);
    no_key_is_held_past_its_step<std::string_view>(count);
    containers_and_views(count);
  }
  a_failure_in_a_copied_batch_answers_maybe_from_there_on();
  braced_lists_and_pairs();
  enums_and_own_types();
  for (const bool ignore_case : {false, true}) a_tuple_is_one_key(ignore_case);
}
