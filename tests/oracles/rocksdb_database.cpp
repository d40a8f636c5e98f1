// Has the real RocksDB, 6 or 11, write a database and look keys up in it.
#include <rocksdb/convenience.h>
#include <rocksdb/db.h>
#include <rocksdb/file_system.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/table.h>
#include <rocksdb/version.h>

#include <map>

#include "database.hpp"

namespace {

using namespace rocksdb;

// Where each table's data blocks end, and the tables whose data was read.
std::map<std::string, uint64_t> data_sizes;
std::set<std::string> tables_read;

struct WatchedFile : FSRandomAccessFileOwnerWrapper {
    WatchedFile(std::unique_ptr<FSRandomAccessFile> file, std::string file_name)
        : FSRandomAccessFileOwnerWrapper(std::move(file)), name(std::move(file_name)) {}
    IOStatus Read(uint64_t offset, size_t size, const IOOptions &options, Slice *result,
                  char *scratch, IODebugContext *debug) const override {
        if (data_sizes.count(name) && offset < data_sizes[name]) tables_read.insert(name);
        return target()->Read(offset, size, options, result, scratch, debug);
    }
    std::string name;
};

struct Watcher : FileSystemWrapper {
    Watcher() : FileSystemWrapper(FileSystem::Default()) {}
    const char *Name() const override { return "Watcher"; }
    IOStatus NewRandomAccessFile(const std::string &path, const FileOptions &options,
                                 std::unique_ptr<FSRandomAccessFile> *file,
                                 IODebugContext *debug) override {
        IOStatus status = target()->NewRandomAccessFile(path, options, file, debug);
        if (status.ok()) *file = std::make_unique<WatchedFile>(std::move(*file), base_name(path));
        return status;
    }
};

struct FirstByte : SliceTransform {
    const char *Name() const override { return "FirstByte"; }
    Slice Transform(const Slice &key) const override { return {key.data(), 1}; }
    bool InDomain(const Slice &key) const override { return !key.empty(); }
};

struct Store {
    Store(const DatabaseJob &job, const Options &options, bool read_only)
        : timestamp(options.comparator->timestamp_size(), read_only ? '\x7f' : '\x01') {
        std::vector<ColumnFamilyDescriptor> wanted{{kDefaultColumnFamilyName, options}};
        if (job.layout == "many") wanted.push_back({"other", options});
        check(read_only ? DB::OpenForReadOnly(options, job.folder, wanted, &families, &db)
                        : DB::Open(options, job.folder, wanted, &families, &db));
        if (read_only || job.layout != "many") return;
        // A dropped family's table is in the manifest, and not in the database.
        ColumnFamilyHandle *dropped = nullptr;
        check(db->CreateColumnFamily(Options(), "dropped", &dropped));
        check(db->Put({}, dropped, "gone", ""));
        check(db->Flush({}, dropped));
        check(db->DropColumnFamily(dropped));
        check(db->DestroyColumnFamilyHandle(dropped));
    }

    ~Store() {
        for (ColumnFamilyHandle *family : families) check(db->DestroyColumnFamilyHandle(family));
        check(db->Close());
    }

    ColumnFamilyHandle *family_of(const std::string &key) {
        return key.back() % 3 == 0 ? families.back() : families.front();
    }

    void put(const std::string &key, size_t value_bytes) {
        const std::string value(value_bytes, 'v');
#if ROCKSDB_MAJOR > 6
        if (!timestamp.empty()) return check(db->Put({}, family_of(key), key, timestamp, value));
#endif
        check(db->Put({}, family_of(key), key, value));
    }

    void erase(const std::string &key) {
#if ROCKSDB_MAJOR > 6
        if (!timestamp.empty()) return check(db->Delete({}, family_of(key), key, timestamp));
#endif
        check(db->Delete({}, family_of(key), key));
    }

    // Deletes the keys between `name`-a and `name`-c.
    void erase_range(const std::string &name) {
        std::string first = name + "-a", end = name + "-c";
        ColumnFamilyHandle *family = families.back();
        if (family->GetComparator() == ReverseBytewiseComparator()) first.swap(end);
#if ROCKSDB_MAJOR > 6
        if (!timestamp.empty()) return check(db->DeleteRange({}, family, first, end, timestamp));
#endif
        check(db->DeleteRange({}, family, first, end));
    }

    void flush() {
        FlushOptions at_once;
        at_once.allow_write_stall = true;
        check(db->Flush(at_once, families));
    }

    void compact() {
        for (auto *family : families) check(db->CompactRange({}, family, nullptr, nullptr));
    }

    std::set<std::string> read_for(const std::string &key) {
        const Slice now(timestamp);
        ReadOptions options;
        options.fill_cache = false;
        if (!timestamp.empty()) options.timestamp = &now;
        tables_read.clear();
        for (ColumnFamilyHandle *family : families) {
            std::string value;
            const Status status = db->Get(options, family, key, &value);
            if (!status.IsNotFound()) check(status);
        }
        return tables_read;
    }

    std::string timestamp;
    std::vector<ColumnFamilyHandle *> families;
#if ROCKSDB_MAJOR > 6
    std::unique_ptr<DB> db;
#else
    DB *db = nullptr;
#endif
};

// Small blocks, partitions and files, so that a few keys make several of each.
const std::string DEFAULTS =
    "create_if_missing=true;create_missing_column_families=true;disable_auto_compactions=true;"
    "target_file_size_base=1000;compression=kSnappyCompression;db_host_id=;"
    "block_based_table_factory={filter_policy=bloomfilter:5:false;block_size=200;"
    "metadata_block_size=100}";

}  // namespace

int main(int, char **argv) {
    DatabaseJob job(argv);
    static const ShortestFirst<Comparator, Slice> shortest_first;
    const std::unique_ptr<Env> watching = NewCompositeEnv(std::make_shared<Watcher>());
    Options options;
    check(GetOptionsFromString(options, DEFAULTS, &options));
    if (job.take("own_comparator")) options.comparator = &shortest_first;
    if (job.take("own_extractor")) options.prefix_extractor = std::make_shared<FirstByte>();
    if (job.take("own_wal_dir")) options.wal_dir = job.folder + "-logs #1";
    const bool deletes_ranges = job.take("delete_ranges");
    const size_t table_options = job.options.find("table={");
    if (table_options != std::string::npos) {
        job.options.replace(table_options, 5, "block_based_table_factory");
    }
    check(GetOptionsFromString(options, job.options, &options));
    {
        Store store(job, options, false);
        job.fill(store);
        if (deletes_ranges) {
            store.erase_range("flushed");
            store.flush();
            store.erase_range("logged");
        }
    }

    options.env = watching.get();
    Store store(job, options, true);
    std::ofstream sizes(job.folder + "/../filter-bytes");
    for (ColumnFamilyHandle *family : store.families) {
        TablePropertiesCollection tables;
        check(store.db->GetPropertiesOfAllTables(family, &tables));
        for (const auto &[path, properties] : tables) {
            data_sizes[base_name(path)] = properties->data_size;
            sizes << base_name(path) << '\t' << properties->filter_size << '\n';
        }
    }
    job.answer([&](const std::string &key) { return store.read_for(key); });
}
