// Queries a filter file with the list that it was built from, and builds the same file again.
//
//     bloomwire build words.txt -o words.bloom
//     rebuild words.bloom words.txt again.bloom
//
// Exits with 0 if every key was found, 1 if not, and 2 after an error.

#include <bloomwire.hpp>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using key_list = std::vector<std::string>;

// Finds the keys as the command does: a byte order mark, a line's CR and empty lines are left out.
key_list read_keys(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  key_list keys;
  bool first = true;
  for (std::string line; std::getline(file, line); first = false) {
    if (first && line.compare(0, 3, "\xef\xbb\xbf") == 0) line.erase(0, 3);
    if (!line.empty() && line.back() == '\r') line.pop_back();
    if (!line.empty()) keys.push_back(line);
  }
  if (!file.eof()) throw std::runtime_error(path + ": cannot be read");
  if (keys.empty()) throw std::runtime_error(path + ": no keys");
  return keys;
}

template <class Keys>
std::size_t count_absent(const bloomwire::filter& filter, const Keys& keys) {
  std::vector<char> found(keys.size());
  filter.contains_batch(keys, found.begin());
  return static_cast<std::size_t>(std::count(found.begin(), found.end(), false));
}

// These keys start with a newline, so no list holds them.
double measure_rate(const bloomwire::filter& filter) {
  std::vector<std::uint64_t> strangers;
  for (std::uint64_t i = 0; i < 1'000'000; ++i) strangers.push_back(i << 8 | '\n');
  return 1 - double(count_absent(filter, strangers)) / double(strangers.size());
}

double measure_speed(const bloomwire::filter& filter, const key_list& keys) {
  const std::clock_t start = std::clock();
  std::size_t asked = 0;
  for (; asked < 2'000'000; asked += keys.size()) count_absent(filter, keys);
  return double(asked) * CLOCKS_PER_SEC / double(std::clock() - start);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4) throw std::runtime_error("usage: rebuild FILTER KEYS OUTPUT");
  const auto filter = bloomwire::filter::load(argv[1]);
  if (filter.info().key_type != BLOOMWIRE_KEY_TYPE_TEXT) {
    throw std::runtime_error("the filter's keys are not text");
  }
  const key_list keys = read_keys(argv[2]);

  const std::size_t missed = count_absent(filter, keys);
  std::printf("  size             %zu bytes, %.1f bits per key\n", filter.file_len(),
              8.0 * double(filter.payload().size()) / double(keys.size()));
  std::printf("  false negatives  %zu of %zu\n", missed, keys.size());
  std::printf("  measured rate    %.3f%% (planned: %g%%)\n", 100 * measure_rate(filter),
              100 * filter.geometry().rate);
  std::printf("  kernel           %s\n", filter.info().kernel);
  std::printf("  keys per second  %.1f million\n", measure_speed(filter, keys) / 1e6);

  auto again = bloomwire::filter::copy(filter);
  again.clear();
  again.insert_batch(keys);
  again.save(argv[3]);
  return missed > 0;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 2;
}
