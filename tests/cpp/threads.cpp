// Threads and processes that share a filter.

#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "support.hpp"

namespace {

void equals_a_plain_build(bw::concurrent shared, bw::filter plain) {
  std::vector<std::thread> threads;
  for (int start : {0, 2000, 4000, 6000}) {
    threads.emplace_back([&shared, start] {
      const std::vector<int> keys = range(start, start + 2000);
      std::vector<bool> answers;
      shared.insert_batch(range(start, start + 1000));
      for (int key : range(start + 1000, start + 2000)) shared.insert(key);
      shared.contains_batch(keys, std::back_inserter(answers));
      CHECK(answers == std::vector<bool>(2000, true));
      CHECK(found(shared, keys) == 2000 && found(shared.snapshot(), keys) == 2000);
    });
  }
  for (std::thread& thread : threads) thread.join();

  plain.insert("saved earlier");
  shared.union_with(plain);
  plain.insert_batch(range(0, 8000));
  std::vector<char> memory(plain.payload().size());
  CHECK(shared.snapshot_in(memory).to_bytes() == plain.to_bytes());
  CHECK(!shared.contains("new") && shared.insert("new") && !shared.insert("new"));
}

template <class Work>
void in_child(Work work) {
  const pid_t child = fork();
  if (child == 0) work(), _exit(0);
  int outcome = 1;
  CHECK(waitpid(child, &outcome, 0) == child && outcome == 0);
}

void processes_share_a_filter() {
  bw::status status;
  CHECK(!bw::shared::open("users.bloom", {}, &status).is_open() && status.system_error() == ENOENT);
  bw::shared users("users.bloom", 1000, 1e-6);
  bw::concurrent inherited(1000, 1e-6);
  in_child([&] { bw::shared::open("users.bloom").insert("ada"), inherited.insert("ada"); });
  CHECK(inherited.contains("ada") && inherited.hasher() == users.hasher());
  bool is_new[2];
  users.insert_batch_reporting({"ada", "grace"}, is_new);
  CHECK(!is_new[0] && is_new[1]);
  users.checkpoint();
  CHECK(bw::filter::load("users.bloom") == users.snapshot());
  CHECK(!bw::shared("users.bloom", users.info().geometry, bw::options().seed(1), &status).is_open());
  FAILS(MISMATCH_SEED, status.code());
}

}  // namespace

int main() {
  processes_share_a_filter();
  equals_a_plain_build(bw::concurrent(8000, 0.01), bw::filter(8000, 0.01));

  const bw::geometry shape = bw::plan(bw::kind::classic, 8000, 0.01);
  const auto options = bw::options().hash(bw::hash::xxh3);
  std::vector<std::uint64_t> memory(bw::geometry_bytes(shape) / 8);
  equals_a_plain_build(bw::concurrent::init(shape, options, memory), bw::filter(shape, options));

  bw::status status;
  const bw::concurrent bad(10, 0.0, &status);
  FAILS(INVALID_RATE, status.code());
  CHECK(bad.contains("anything", &status));
  FAILS(INVALID_HANDLE, status.code());
}
