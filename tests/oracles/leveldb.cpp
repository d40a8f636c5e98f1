// The real LevelDB, behind the arguments that README.md describes.
#include <leveldb/filter_policy.h>
#include <leveldb/slice.h>

#include <memory>

#include "oracle.hpp"

int main(int, char **argv) {
    const Job job(argv);
    const std::unique_ptr<const leveldb::FilterPolicy> policy(
        leveldb::NewBloomFilterPolicy(static_cast<int>(job.bits_per_key())));

    const std::vector<std::string> keys = job.lines("keys");
    const std::vector<leveldb::Slice> slices(keys.begin(), keys.end());
    std::string theirs;
    policy->CreateFilter(slices.data(), static_cast<int>(slices.size()), &theirs);
    job.write("theirs", theirs);

    const std::string ours = job.read("ours");
    job.answer([&](const std::string &probe) { return policy->KeyMayMatch(probe, ours); });
}
