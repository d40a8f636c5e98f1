// See README.md.

#include <bloomwire.hpp>
#include <cstring>
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>
#include <vector>

namespace {

using list = std::vector<std::string>;

template <class Enum>
Enum named(const char* (*name_of)(std::uint32_t), const std::string& name) {
  std::uint32_t code = 255;
  while (code > 0 && (name_of(code) == nullptr || name != name_of(code))) code--;
  return static_cast<Enum>(code);
}

list listed(const std::string& path, bool integers) {
  std::ifstream file(path);
  list keys;
  for (std::string line; std::getline(file, line); keys.push_back(line)) {
    if (!integers) continue;
    const std::uint64_t number = std::stoull(line);
    line.clear();
    for (int i = 0; i < 8; i++) line.push_back(static_cast<char>(number >> 8 * i));
  }
  return keys;
}

bloomwire::filter build_static(const bloomwire::options& options, const list& keys, const list& never) {
  bloomwire::builder builder(0.01, options);
  builder.insert_batch(keys);
  builder.exclude_batch(never);
  return builder.build();
}

bloomwire::filter build(const bloomwire::geometry& geometry, const bloomwire::options& options, bool timed,
                        const std::string& way, const list& keys, const list& never) {
  if (way == "concurrent" || way == "shared") {
    bloomwire::concurrent shared =
        way == "shared" ? bloomwire::shared("cpp.live", geometry, options) : bloomwire::concurrent(geometry, options);
    shared.insert_batch(keys);
    return shared.snapshot();
  }
  bloomwire::filter made(geometry, options);
  if (timed) made.start_clock(1000, 5000);
  if (way == "digest") {
    for (const auto& key : keys) made.insert(made.hasher().digest(key));
  } else if (way == "tuple") {
    for (const auto& key : keys) made.insert(std::tuple(key, -42));
  } else {
    made.insert_batch(keys);
  }
  made.insert_batch(never);
  for (const auto& key : never) made.remove(key);
  if (timed) made.advance(5600);
  return made;
}

}  // namespace

int main() {
  bloomwire::secret secret;
  std::memcpy(secret.data(), "sixteen  letters", secret.size());
  std::string name, kind, hash, key_type, way;
  std::uint64_t size, seed;
  std::uint16_t unicode, prefix, length;
  bool keyed, ignore_case;
  while (std::cin >> name >> kind >> size >> hash >> seed >> keyed >> ignore_case >> unicode >> prefix >> length >>
         key_type >> way) {
    bloomwire::options options;
    options.hash(named<bloomwire::hash>(bloomwire_hash_name, hash)).seed(seed).ignore_case(ignore_case);
    options.unicode(static_cast<bloomwire::unicode>(unicode)).prefix(prefix).key_length(length);
    options.key_type(named<bloomwire::key_type>(bloomwire_key_type_name, key_type));
    if (keyed) options.secret(secret);
    const bool integers = key_type == "int", timed = kind == "timed";
    const list keys = listed(name + ".keys", integers), never = listed(name + ".never", integers);
    const auto geometry = bloomwire::plan(named<bloomwire::kind>(bloomwire_kind_name, kind), size, 0.01);
    auto made = kind == "static" ? build_static(options, keys, never) : build(geometry, options, timed, way, keys, never);
    made.set_metadata("list 7");
    made.save("cpp-" + name + ".bloom");

    const std::string path = "rust-" + name + ".bloom";
    const auto loaded = keyed ? bloomwire::filter::load(path, secret) : bloomwire::filter::load(path);
    const list probes = listed(name + ".probes", integers);
    if (timed) {
      for (const auto& key : probes) std::cout << loaded.contains_at(key, 6000);
    } else if (way == "tuple") {
      for (const auto& key : probes) std::cout << loaded.contains(std::tuple(key, -42));
    } else {
      loaded.contains_batch(probes, std::ostream_iterator<bool>(std::cout));
    }
    std::cout << '\n';
  }
}
