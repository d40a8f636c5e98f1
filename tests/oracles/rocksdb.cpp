// The real RocksDB, behind the arguments that README.md describes.
#include <rocksdb/convenience.h>
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/perf_context.h>
#include <rocksdb/sst_file_reader.h>
#include <rocksdb/sst_file_writer.h>
#include <rocksdb/table.h>

#include <set>

#include "oracle.hpp"

namespace {

void check(const rocksdb::Status &status) {
    if (!status.ok()) throw std::runtime_error(status.ToString());
}

// `overrides` is in RocksDB's own option syntax.
rocksdb::Options options_for(const Job &job, const std::string &overrides) {
    rocksdb::BlockBasedTableOptions table;
    table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(job.bits_per_key()));
    table.optimize_filters_for_memory = false;  // or the size would depend on the allocator
    check(rocksdb::GetBlockBasedTableOptionsFromString({}, table, overrides, &table));
    rocksdb::Options options;
    options.create_if_missing = true;
    options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
    return options;
}

std::string overrides(const Job &job) {
    return job.option() == "-" ? "block_size=4096" : job.option();
}

struct Span {
    size_t offset, size;
};

// Gives the place of the table's filter block, which follows its data.
Span write_table(const std::string &path, const rocksdb::Options &options,
                 const std::set<std::string> &keys) {
    rocksdb::SstFileWriter writer({}, options);
    check(writer.Open(path));
    for (const std::string &key : keys) check(writer.Put(key, ""));
    check(writer.Finish());
    rocksdb::SstFileReader reader(options);
    check(reader.Open(path));
    const auto properties = reader.GetTableProperties();
    return {properties->data_size, properties->filter_size};
}

// Puts our filter in place of that of a table with as many keys, and asks a database about it.
void answer_from_ours(const Job &job, size_t key_count) {
    // The first and last keys enclose every probe, so that each one reaches the filter.
    std::set<std::string> others{"", "\xff"};
    while (others.size() < key_count) others.insert("\x01" + std::to_string(others.size()));
    const rocksdb::Options options = options_for(job, overrides(job) + ";checksum=kNoChecksum");
    const Span filter = write_table(job.path("host.sst"), options, others);
    const std::string ours = job.read("ours");
    if (ours.size() != filter.size) throw std::runtime_error("our filter has another size");
    job.write("host.sst", job.read("host.sst").replace(filter.offset, filter.size, ours));

    std::unique_ptr<rocksdb::DB> db;
    check(rocksdb::DB::Open(options, job.path("db"), &db));
    check(db->IngestExternalFile({job.path("host.sst")}, {}));
    rocksdb::SetPerfLevel(rocksdb::PerfLevel::kEnableCount);
    job.answer([&](const std::string &probe) {
        const uint64_t passed = rocksdb::get_perf_context()->bloom_sst_hit_count;
        std::string value;
        const rocksdb::Status status = db->Get({}, probe, &value);
        if (!status.IsNotFound()) check(status);
        return rocksdb::get_perf_context()->bloom_sst_hit_count > passed;
    });
}

}  // namespace

int main(int, char **argv) {
    const Job job(argv);
    const std::vector<std::string> lines = job.lines("keys");
    const std::set<std::string> keys(lines.begin(), lines.end());
    const auto options = options_for(job, overrides(job));
    const Span filter = write_table(job.path("table.sst"), options, keys);
    job.write("theirs", job.read("table.sst").substr(filter.offset, filter.size));
    answer_from_ours(job, keys.size());
}
