// Loads keys into RocksDB, looks a log of keys up, and prints what its filter saved and wasted.
//
//     counters FOLDER STORED LOG FORMAT_VERSION BITS_PER_KEY
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/statistics.h>
#include <rocksdb/table.h>

#include <fstream>
#include <iostream>
#include <stdexcept>
#include <string>

namespace {

void check(const rocksdb::Status &status) {
    if (!status.ok()) throw std::runtime_error(status.ToString());
}

// As `bloomwire` reads a plain list: lines end in LF or CRLF, and blank ones are skipped.
template <class Visit> void for_each_key(const std::string &path, Visit visit) {
    std::ifstream file(path, std::ios::binary);
    if (!file) throw std::runtime_error("cannot read " + path);
    for (std::string key; std::getline(file, key);) {
        if (!key.empty() && key.back() == '\r') key.pop_back();
        if (!key.empty()) visit(key);
    }
}

rocksdb::Options options_for(uint32_t format_version, double bits_per_key) {
    rocksdb::BlockBasedTableOptions table;
    table.format_version = format_version;
    table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(bits_per_key));
    // Otherwise the filter's size depends on the allocator.
    table.optimize_filters_for_memory = false;

    rocksdb::Options options;
    options.create_if_missing = options.error_if_exists = true;
    options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
    options.statistics = rocksdb::CreateDBStatistics();
    // All keys go into one table, so that there is one filter, as in a replay.
    options.write_buffer_size = size_t{2} << 30;
    return options;
}

void run(char **argv) {
    const rocksdb::Options options = options_for(std::stoi(argv[4]), std::stod(argv[5]));
    std::unique_ptr<rocksdb::DB> db;
    check(rocksdb::DB::Open(options, argv[1], &db));
    rocksdb::WriteOptions unlogged;
    unlogged.disableWAL = true;
    for_each_key(argv[2], [&](const std::string &key) { check(db->Put(unlogged, key, "")); });
    check(db->Flush({}));

    for_each_key(argv[3], [&](const std::string &key) {
        std::string value;
        const rocksdb::Status status = db->Get({}, key, &value);
        if (!status.IsNotFound()) check(status);
    });
    const auto count = [&](uint32_t ticker) { return options.statistics->getTickerCount(ticker); };
    const uint64_t skipped = count(rocksdb::BLOOM_FILTER_USEFUL);
    const uint64_t passed = count(rocksdb::BLOOM_FILTER_FULL_POSITIVE);
    const uint64_t found = count(rocksdb::BLOOM_FILTER_FULL_TRUE_POSITIVE);
    std::cout << skipped << ' ' << passed - found << '\n';
}

}  // namespace

int main(int argc, char **argv) {
    try {
        if (argc != 6) {
            throw std::runtime_error("usage: counters FOLDER STORED LOG FORMAT_VERSION BITS_PER_KEY");
        }
        run(argv);
    } catch (const std::exception &error) {
        std::cerr << "counters: " << error.what() << '\n';
        return 2;
    }
}
