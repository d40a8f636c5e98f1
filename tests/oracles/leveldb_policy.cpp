// The example's filter policy, at the sizes and on the bytes that its comparison never meets.
#undef NDEBUG
#include <cassert>
#include <vector>

#include "../../examples/leveldb/bloomwire_policy.hpp"

int main() {
    std::vector<std::string> keys{"", std::string("\0\xff", 2)};
    while (keys.size() < 130) keys.push_back("key-" + std::to_string(keys.size()));
    const std::vector<leveldb::Slice> slices(keys.begin(), keys.end());
    const BloomwirePolicy reader(10);  // a database may be reopened with other bits per key

    for (const double bits : {0.0, 1.0, 9.5, 1000.0}) {
        for (int count = 0; count <= 130; count++) {
            std::string block = "old";
            BloomwirePolicy(bits).CreateFilter(slices.data(), count, &block);
            assert(block.substr(0, 3) == "old");
            const std::string filter = block.substr(3);
            for (int i = 0; i < count; i++) assert(reader.KeyMayMatch(slices[i], filter));
            if (count == 0) assert(!reader.KeyMayMatch("key-2", filter));
        }
    }

    // No bit is set in these, and none is a filter: too short, not whole words, 0 or 200 hashes.
    const std::string word(8, '\0');
    for (const std::string &bytes : {std::string(), std::string("\7"), word.substr(3) + '\7', word + '\0', word + '\xc8'}) {
        assert(reader.KeyMayMatch("key-2", bytes));
    }
}
