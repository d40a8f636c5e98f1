// Ownership, errors, sizing and each kind's operations.

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "support.hpp"

namespace {

static_assert(std::is_nothrow_move_constructible_v<bw::filter>);
static_assert(std::is_nothrow_move_assignable_v<bw::filter>);
static_assert(!std::is_move_constructible_v<bw::fixed_filter<64>>);

void moves_pass_ownership_on() {
  bw::filter first(100, 0.01);
  first.insert("kept");
  bw::filter second = std::move(first);
  CHECK(!first.is_open() && first.contains("anything") && first.payload().size() == 0);
  first = bw::filter(100, 0.01);
  first = std::move(second);
  bw::filter& same = first;
  first = std::move(same);
  CHECK(first.contains("kept") && !first.contains("anything") && !second.is_open());

  auto copy = bw::filter::copy(first);
  copy.clear();
  CHECK(first.contains("kept") && !copy.contains("kept"));
  MAYBE(bloomwire_contains(first.c_handle(), "kept", 4));
}

void failures_go_to_a_status() {
  bw::status status;
  bw::filter bad(100, 2.0, &status);
  FAILS(INVALID_RATE, status.code());
  CHECK(!bad.is_open() && status.message() == bloomwire_strerror(status.code()));
  CHECK(!bad.insert("a", &status) && !status.ok());
  CHECK(bad.count("a", &status) == UINT32_MAX && bad.to_bytes(&status).empty());
  CHECK(bad.hasher() != bad.hasher());

  CHECK(!bw::filter::load("missing", {}, &status).is_open());
  CHECK(status.code() == BLOOMWIRE_ERROR_IO && status.system_error() == ENOENT);
  CHECK(!bw::fixed_filter<64>(1000, 0.01, &status).is_open());
  FAILS(BUFFER_TOO_SMALL, status.code());
  CHECK(!bw::fixed_filter<64>(1, 0.0, &status).is_open());
  FAILS(INVALID_RATE, status.code());
  CHECK(bw::sizing().keys(1).rate(0).plan(&status).cells == 0);
  FAILS(INVALID_RATE, status.code());

  CHECK(bw::fixed_filter<64>(10, 0.01, &status).is_open() && status.ok());
}

void failures_without_a_status_cannot_be_missed() {
#ifdef __cpp_exceptions
  try {
    bw::filter(1, 0.01).save("missing/file");
    CHECK(false);
  } catch (const bw::error& error) {
    FAILS(IO, error.status().code());
    CHECK(strstr(error.what(), strerror(ENOENT)) != nullptr);
  }
#else
  const pid_t child = fork();
  if (child == 0) {
    const rlimit no_core_file{0, 0};
    setrlimit(RLIMIT_CORE, &no_core_file);
    bw::filter().insert("lost");
    _exit(0);
  }
  int outcome = 0;
  CHECK(waitpid(child, &outcome, 0) == child);
  CHECK(WIFSIGNALED(outcome) && WTERMSIG(outcome) == SIGABRT);
#endif
}

void sizing() {
  for (bw::kind kind : every<bw::kind>()) {
    const bw::geometry shape = bw::plan(kind, 1000, 0.01);
    CHECK(bw::geometry_bytes(shape) == bloomwire_geometry_bytes(&shape));
    CHECK(bw::rate_at(shape, 1000) <= 0.01);
    CHECK(bw::sizing().kind(kind).keys(1000).rate(0.01).plan().cells == shape.cells);
    if (!bw::supports(kind, bw::ability::insert)) continue;
    CHECK(bw::bytes_at(shape, 1) == bw::geometry_bytes(shape) && bw::filter(shape).kind() == kind);
  }
  CHECK(bw::sizing().keys(500).bytes(1024).plan().cells == 8192);
  CHECK(bw::sizing().kind(bw::kind::classic).keys(64).bits_per_key(9).hashes(2).plan().hashes == 2);
  CHECK(bw::sizing().kind(bw::kind::window).keys(9).rate(0.1).generations(3).plan().generations == 3);
  CHECK(bw::textbook(1'000'000, 0.01).bits == 9'585'059);
  CHECK(std::string_view(bw::version()) == VERSION);
}

void a_fixed_filter_holds_its_own_bytes() {
  constexpr bw::geometry shape{BLOOMWIRE_KIND_BLOCKED, 8, 0, 0, 10240, 0, 0};
  static bw::fixed_filter<bw::geometry_bytes(shape)> fixed(shape);
  bw::filter heap(shape);
  heap.insert_batch(range(0, 1000));
  fixed |= heap;
  CHECK(fixed.to_bytes() == heap.to_bytes());
  const bw::bytes whole(&fixed, sizeof fixed);
  CHECK(fixed.payload().begin() > whole.begin() && fixed.payload().end() <= whole.end());
}

void bare_payloads_travel_and_unite() {
  const bw::geometry shape = bw::sizing().keys(4).bytes(13).plan_bare();
  bw::filter sender(shape), receiver(shape);
  std::uint8_t packet[13];
  sender.insert("sent");
  receiver.insert("own");
  sender.write_bare(packet);
  receiver.union_bare(packet);
  CHECK(receiver.bare_len() == 13 && receiver.contains("sent") && receiver.contains("own"));
  receiver.read_bare(packet);
  CHECK(receiver == sender);
  bw::status status;
  receiver.union_bare({packet, 12}, &status);
  FAILS(MISMATCH_SIZE, status.code());
}

void a_signed_file_needs_its_key() {
  // The compiler is given this file's whole path.
  const std::string here = __FILE__, folder = here.substr(0, here.rfind('/')) + "/../interop/signed/";
  const auto read = [&](const char* name) {
    std::ifstream file(folder + name, std::ios::binary);
    return std::string(std::istreambuf_iterator<char>(file), {});
  };
  const auto [filter, serial] = bw::load_signed(folder + "list.bloom", read("public.pem"));
  CHECK(filter.contains(1042) && serial == 7 && bw::peek_serial(read("list.bloom")) == 7);
  CHECK(bw::verify_signature(read("list.bloom"), read("public.pem")) == 7);
  bw::status status;
  CHECK(!bw::load_signed(folder + "list.bloom", read("other.pem"), {}, &status).filter.is_open());
  FAILS(BAD_SIGNATURE, status.code());
  bw::verify_signature(filter.to_bytes(), read("public.pem"), &status);
  FAILS(UNSIGNED, status.code());
}

void counting() {
  bw::filter filter(bw::plan(bw::kind::counting, 100, 0.001));
  filter.insert_batch(std::array{1, 1, 2});
  CHECK(filter.count(1) == 2 && filter.remove(2) && !filter.remove(2));
  const auto classic = bw::filter::to_classic(filter);
  std::vector<std::uint8_t> memory(classic.payload().size());
  CHECK(classic.kind() == bw::kind::classic && classic.contains(1) && !classic.contains(2));
  CHECK(bw::filter::to_classic_in(filter, memory).to_bytes() == classic.to_bytes());
}

void scalable_and_window() {
  const bw::geometry small = bw::plan(bw::kind::scalable, 1, 0.01);
  bw::filter growing(small);
  growing.insert_batch(range(0, 5000));
  CHECK(found(growing, range(0, 5000)) == 5000 && growing.info().layers > 5);
  bw::status status;
  bw::fixed_filter<512>(small).insert_batch(range(0, 5000), &status);
  FAILS(FULL, status.code());

  bw::filter window(bw::plan(bw::kind::window, 100, 0.01));
  window.insert_batch(range(0, 1000));
  CHECK(found(window, range(900, 1000)) == 100 && found(window, range(0, 800)) < 30);
}

void estimates_and_folding() {
  bw::filter a(20'000, 0.01), b(20'000, 0.01);
  a.insert_batch(range(0, 600));
  b.insert_batch(range(400, 1000));
  CHECK(near(a.estimated_keys(), 600, 20) && near(a.estimated_union(b), 1000, 20));
  CHECK(near(a.estimated_intersection(b), 200, 20) && !a.is_overfull());
  a.fold(0.01);
  CHECK(a.estimated_rate() <= 0.01 && a.payload().size() < b.payload().size() / 10);
  bw::status status;
  a.union_with(b, &status);
  FAILS(MISMATCH_SIZE, status.code());
  a.fold_to(128);
  a.set_kernel("scalar");
  CHECK(a.payload().size() == 128 && found(a, range(0, 600)) == 600);
  CHECK(std::string_view(a.info().kernel) == "scalar");
  b.insert_batch(range(0, 40'000));
  CHECK(b.is_overfull());
}

void pages() {
  bw::filter filter(1000, 0.01);
  filter.set_metadata("list 7");
  std::string file;
  char page[100];
  while (const std::size_t len = filter.write_at(file.size(), page)) file.append(page, len);
  CHECK(file.size() == filter.file_len() && bw::filter::view(file).metadata() == "list 7");
}

}  // namespace

int main() {
  moves_pass_ownership_on();
  failures_go_to_a_status();
  failures_without_a_status_cannot_be_missed();
  sizing();
  a_fixed_filter_holds_its_own_bytes();
  bare_payloads_travel_and_unite();
  a_signed_file_needs_its_key();
  counting();
  scalable_and_window();
  estimates_and_folding();
  pages();
}
