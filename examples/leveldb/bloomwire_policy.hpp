// A LevelDB filter policy over Bloomwire's bare payload.
#pragma once

#include <bloomwire.h>
#include <leveldb/filter_policy.h>
#include <leveldb/slice.h>

#include <algorithm>
#include <cmath>
#include <string>

// LevelDB keeps a filter for each data block, often of a few dozen keys, so a 64-byte header would
// double its size. This stores the payload and one byte for the number of hashes. The table's own
// checksum covers both, and LevelDB checks it when `paranoid_checks` is on.
class BloomwirePolicy final : public leveldb::FilterPolicy {
public:
    explicit BloomwirePolicy(double bits_per_key)
        : bits_per_key_(std::clamp(bits_per_key, 1.0, 64.0)) {}

    // The name stands for all that the bytes do not say. Change it with the kind, hash or seed:
    // LevelDB then ignores the old filters, where it would otherwise misread them.
    const char *Name() const override { return "bloomwire.classic.xxh3.1"; }

    void CreateFilter(const leveldb::Slice *keys, int count, std::string *out) const override {
        const size_t start = out->size();
        const auto words = static_cast<size_t>(std::max(1L, std::lround(count * bits_per_key_ / 64)));
        const auto hashes = static_cast<uint8_t>(std::lround(bits_per_key_ * std::log(2.0)));
        const bloomwire_geometry geometry = classic(words * 8, hashes);
        out->resize(start + words * 8);

        bloomwire_filter filter;
        bool complete = bloomwire_init(&filter, &geometry, &options_, &(*out)[start], words * 8) == BLOOMWIRE_OK;
        for (int i = 0; complete && i < count; i++) {
            complete = bloomwire_insert(&filter, keys[i].data(), keys[i].size()) >= 0;
        }
        // No filter has 0 hashes, so a failure here reads as "maybe" later.
        out->push_back(static_cast<char>(complete ? hashes : 0));
    }

    bool KeyMayMatch(const leveldb::Slice &key, const leveldb::Slice &stored) const override {
        if (stored.empty()) return true;
        const size_t bytes = stored.size() - 1;
        const bloomwire_geometry geometry = classic(bytes, static_cast<uint8_t>(stored[bytes]));
        bloomwire_filter filter;
        return bloomwire_view_payload(&filter, &geometry, &options_, stored.data(), bytes) != BLOOMWIRE_OK ||
               bloomwire_contains(&filter, key.data(), key.size()) != BLOOMWIRE_ABSENT;
    }

private:
    // Classic, because the smallest blocked filter takes 64 bytes.
    static bloomwire_geometry classic(size_t bytes, uint8_t hashes) {
        bloomwire_geometry geometry{};
        geometry.kind = BLOOMWIRE_KIND_CLASSIC;
        geometry.hashes = hashes;
        geometry.cells = uint64_t{bytes} * 8;
        return geometry;
    }

    static bloomwire_options xxh3() {
        bloomwire_options options = BLOOMWIRE_OPTIONS_INIT;
        options.hash = BLOOMWIRE_HASH_XXH3;
        return options;
    }

    const double bits_per_key_;
    const bloomwire_options options_ = xxh3();
};
