// Fills one LevelDB database for each filter policy, then looks up keys that are not there.
//
// Usage: compare EMPTY_FOLDER KEYS
#include <leveldb/db.h>
#include <leveldb/env.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>
#include <stdexcept>
#include <vector>

#include "bloomwire_policy.hpp"

namespace {

constexpr int rounds = 5;

void check(const leveldb::Status &status) {
    if (!status.ok()) throw std::runtime_error(status.ToString());
}

// Counts the reads of table files. Once a table is open, each is one data block.
class CountingEnv final : public leveldb::EnvWrapper {
public:
    CountingEnv() : EnvWrapper(Default()) {}

    leveldb::Status NewRandomAccessFile(const std::string &name, leveldb::RandomAccessFile **file) override {
        const leveldb::Status status = target()->NewRandomAccessFile(name, file);
        if (status.ok()) *file = new File(*file, reads);
        return status;
    }

    std::atomic<size_t> reads{0};

private:
    struct File final : leveldb::RandomAccessFile {
        File(RandomAccessFile *file, std::atomic<size_t> &count) : inner(file), reads(count) {}

        leveldb::Status Read(uint64_t offset, size_t size, leveldb::Slice *result, char *scratch) const override {
            reads++;
            return inner->Read(offset, size, result, scratch);
        }

        const std::unique_ptr<RandomAccessFile> inner;
        std::atomic<size_t> &reads;
    };
};

class Database {
public:
    Database(const std::filesystem::path &folder, const std::string &label, const leveldb::FilterPolicy *policy)
        : name(label), path_(folder / label), policy_(policy) {
        leveldb::Options options;
        options.create_if_missing = options.error_if_exists = options.paranoid_checks = true;
        options.compression = leveldb::kNoCompression;
        options.filter_policy = policy;
        options.env = &env_;
        leveldb::DB *db = nullptr;
        check(leveldb::DB::Open(options, path_.string(), &db));
        db_.reset(db);
    }

    // Values of 50 to 150 bytes give about 33 keys to a block.
    void fill(const std::vector<std::string> &keys) {
        std::minstd_rand random;
        for (const std::string &key : keys) {
            check(db_->Put({}, key, std::string(50 + random() % 101, 'v')));
        }
        db_->CompactRange(nullptr, nullptr);
        if (count_found(keys) != keys.size()) throw std::runtime_error(name + " lost a key");
    }

    uintmax_t table_bytes() const {
        uintmax_t bytes = 0;
        for (const auto &file : std::filesystem::directory_iterator(path_)) {
            if (file.path().extension() == ".ldb") bytes += file.file_size();
        }
        return bytes;
    }

    void measure(const std::vector<std::string> &absent) {
        env_.reads = 0;
        const auto start = std::chrono::steady_clock::now();
        if (count_found(absent) != 0) throw std::runtime_error(name + " invented a key");
        const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
        best_ns = std::min(best_ns, time.count() / static_cast<double>(absent.size()));
        wasted_reads = env_.reads;
    }

    const std::string name;
    size_t wasted_reads = 0;
    double best_ns = HUGE_VAL;

private:
    size_t count_found(const std::vector<std::string> &keys) {
        leveldb::ReadOptions options;
        options.fill_cache = false;  // so that the block cache hides no read
        size_t found = 0;
        std::string value;
        for (const std::string &key : keys) {
            const leveldb::Status status = db_->Get(options, key, &value);
            if (!status.IsNotFound()) check(status);
            found += status.ok();
        }
        return found;
    }

    const std::filesystem::path path_;
    const std::unique_ptr<const leveldb::FilterPolicy> policy_;
    CountingEnv env_;
    std::unique_ptr<leveldb::DB> db_;
};

void compare(const std::filesystem::path &folder, size_t count) {
    // Each absent key sorts between two stored ones, so that only a filter can spare the read.
    std::vector<std::string> stored, absent;
    for (size_t i = 0; i < count; i++) {
        stored.push_back("user:" + std::to_string(1'000'000'000 + 2 * i));
        absent.push_back("user:" + std::to_string(1'000'000'001 + 2 * i));
    }
    std::shuffle(absent.begin(), absent.end(), std::minstd_rand{});

    Database databases[] = {
        {folder, "none", nullptr},
        {folder, "builtin-10", leveldb::NewBloomFilterPolicy(10)},
        {folder, "bloomwire-10", new BloomwirePolicy(10)},
        {folder, "builtin-16", leveldb::NewBloomFilterPolicy(16)},
        {folder, "bloomwire-16", new BloomwirePolicy(16)},
    };
    for (Database &database : databases) database.fill(stored);
    for (int round = 0; round < rounds; round++) {
        for (Database &database : databases) database.measure(absent);
    }

    std::printf("%-14s %12s %12s %10s\n", "policy", "filter_bytes", "wasted_reads", "ns_per_get");
    for (const Database &database : databases) {
        std::printf("%-14s %12ju %12zu %10.0f\n", database.name.c_str(),
                    database.table_bytes() - databases[0].table_bytes(), database.wasted_reads, database.best_ns);
    }
}

}  // namespace

int main(int argc, char **argv) {
    const long count = argc == 3 ? std::atol(argv[2]) : 0;
    if (count <= 0) {
        std::fputs("usage: compare EMPTY_FOLDER KEYS\n", stderr);
        return 2;
    }
    try {
        compare(argv[1], static_cast<size_t>(count));
    } catch (const std::exception &error) {
        std::fprintf(stderr, "compare: %s\n", error.what());
        return 1;
    }
}
