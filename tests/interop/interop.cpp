// See README.md.

#include <bloomwire.hpp>
#include <cstring>
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>
#include <vector>

namespace {

bloomwire::secret secret() {
  bloomwire::secret bytes;
  std::memcpy(bytes.data(), "sixteen  letters", bytes.size());
  return bytes;
}

std::vector<std::string> texts(const char* list) {
  std::ifstream file(list);
  std::vector<std::string> keys;
  for (std::string line; std::getline(file, line);) keys.push_back(line);
  return keys;
}

std::vector<std::uint64_t> integers(const char* list) {
  std::vector<std::uint64_t> keys;
  for (const auto& line : texts(list)) keys.push_back(std::stoull(line));
  return keys;
}

void write(const std::string& stem, bloomwire::kind kind) {
  const auto geometry = bloomwire::plan(kind, kind == bloomwire::kind::scalable ? 100 : 1000, 0.01);
  bloomwire::filter words(geometry, bloomwire::options().secret(secret()).ignore_case());
  words.set_metadata("list 7");
  words.insert_batch(texts("text.txt"));
  words.save(stem + "-text.bloom");

  bloomwire::options options;
  options.hash(bloomwire::hash::xxh3).seed(UINT64_MAX - 1);
  bloomwire::filter numbers(geometry, options.key_type(bloomwire::key_type::integer).key_length(8));
  numbers.insert_batch(integers("int.txt"));
  numbers.save(stem + "-int.bloom");
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  const std::string mode = argv[1], name = argv[2];
  if (mode == "write") {
    write(name + "-classic", bloomwire::kind::classic);
    write(name + "-blocked", bloomwire::kind::blocked);
    write(name + "-counting", bloomwire::kind::counting);
    write(name + "-scalable", bloomwire::kind::scalable);
    write(name + "-window", bloomwire::kind::window);
    return 0;
  }
  const std::ostream_iterator<bool> print(std::cout);
  for (int i = 2; i < argc; i++) {
    if (mode == "text") {
      bloomwire::filter::load(argv[i], secret()).contains_batch(texts("text-probes.txt"), print);
    } else {
      bloomwire::filter::map(argv[i]).contains_batch(integers("int-probes.txt"), print);
    }
    std::cout << '\n';
  }
}
