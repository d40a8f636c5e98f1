// Has the real LevelDB write a database and look keys up in it.
#include <leveldb/comparator.h>
#include <leveldb/db.h>
#include <leveldb/env.h>
#include <leveldb/filter_policy.h>
#include <leveldb/table_builder.h>

#include <algorithm>
#include <memory>

#include "database.hpp"

namespace {

using namespace leveldb;

std::set<std::string> tables_read;

struct WatchedFile : RandomAccessFile {
    WatchedFile(RandomAccessFile *real, std::string file_name)
        : file(real), name(std::move(file_name)) {}
    Status Read(uint64_t offset, size_t size, Slice *result, char *scratch) const override {
        tables_read.insert(name);
        return file->Read(offset, size, result, scratch);
    }
    std::unique_ptr<RandomAccessFile> file;
    std::string name;
};

// Notes reads, and holds back the compactions that lookups would set off.
struct Watcher : EnvWrapper {
    Watcher() : EnvWrapper(Env::Default()) {}
    Status NewRandomAccessFile(const std::string &path, RandomAccessFile **file) override {
        Status status = target()->NewRandomAccessFile(path, file);
        if (status.ok()) *file = new WatchedFile(*file, base_name(path));
        return status;
    }
    void Schedule(void (*)(void *), void *) override {}
};

struct Store {
    Store(const std::string &folder, const Options &options) {
        check(DB::Open(options, folder, &db));
    }
    void put(const std::string &key, size_t value_bytes) {
        check(db->Put({}, key, std::string(value_bytes, 'v')));
    }
    void erase(const std::string &key) { check(db->Delete({}, key)); }
    void compact() { db->CompactRange(nullptr, nullptr); }
    // Compacting a range that holds no key only writes the memtable out.
    void flush() {
        const Slice nothing;
        db->CompactRange(&nothing, &nothing);
    }
    DB *db = nullptr;
};

// A table outside any database, whose keys have no sequence numbers.
void write_bare_table(const DatabaseJob &job, const Options &options) {
    std::vector<std::string> keys = job.keys();
    std::sort(keys.begin(), keys.end());
    std::filesystem::create_directory(job.folder);
    WritableFile *opened = nullptr;
    check(options.env->NewWritableFile(job.folder + "/bare.ldb", &opened));
    const std::unique_ptr<WritableFile> file(opened);
    TableBuilder builder(options, file.get());
    for (const std::string &key : keys) builder.Add(key, "12345678");
    check(builder.Finish());
    check(file->Close());
}

}  // namespace

int main(int, char **argv) {
    DatabaseJob job(argv);
    static const ShortestFirst<Comparator, Slice> shortest_first;
    Options options;
    options.create_if_missing = true;
    options.block_size = 200;
    if (!job.take("no_filter")) options.filter_policy = NewBloomFilterPolicy(5);
    if (job.take("no_compression")) options.compression = kNoCompression;
    if (job.take("own_comparator")) options.comparator = &shortest_first;
    if (job.layout == "bare") {
        write_bare_table(job, options);
        return 0;
    }
    Store writer(job.folder, options);
    job.fill(writer);
    delete writer.db;

    // Opening a database changes it, so a copy answers. It is never closed, since that would wait
    // for the compactions that were held back.
    const std::string copy = job.folder + "-copy";
    std::filesystem::copy(job.folder, copy);
    options.env = new Watcher;
    options.reuse_logs = true;
    const Store reader(copy, options);
    ReadOptions uncached;
    uncached.fill_cache = false;
    const auto read_for = [&](const std::string &key) {
        std::string value;
        tables_read.clear();
        const Status status = reader.db->Get(uncached, key, &value);
        if (!status.IsNotFound()) check(status);
        return tables_read;
    };
    // The first round opens every table, which reads its index and filter.
    job.answer(read_for);
    job.answer(read_for);
}
