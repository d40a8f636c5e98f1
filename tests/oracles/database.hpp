// What the two programs that write whole databases share. README.md describes their files.
#pragma once

#include <filesystem>
#include <fstream>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

template <class Status> void check(const Status &status) {
    if (!status.ok()) throw std::runtime_error(status.ToString());
}

inline std::string base_name(const std::string &path) {
    return std::filesystem::path(path).filename().string();
}

// Sorts by length first, which no built-in comparator does.
template <class Comparator, class Slice> class ShortestFirst : public Comparator {
public:
    const char *Name() const override { return "ShortestFirst"; }
    int Compare(const Slice &a, const Slice &b) const override {
        return a.size() == b.size() ? a.compare(b) : a.size() < b.size() ? -1 : 1;
    }
    void FindShortestSeparator(std::string *, const Slice &) const override {}
    void FindShortSuccessor(std::string *) const override {}
};

class DatabaseJob {
public:
    explicit DatabaseJob(char **argv)
        : folder(std::string(argv[1]) + "/db"), layout(argv[2]), options(argv[3]), dir_(argv[1]) {}

    const std::string folder, layout;
    std::string options;

    // Takes one of our own words out of the options, and says whether it was there.
    bool take(const std::string &word) {
        const size_t at = options.find(word + ";");
        if (at != std::string::npos) options.erase(at, word.size() + 1);
        return at != std::string::npos;
    }

    std::vector<std::string> keys() const { return read("keys"); }

    // Writes the keys. The layout `many` spreads them over two levels and the log, with some
    // written twice and some deleted.
    template <class Store> void fill(Store &store) const {
        const std::vector<std::string> all = keys();
        const auto put = [&](size_t first, size_t stride, size_t value_bytes) {
            for (size_t i = first; i < all.size(); i += stride) store.put(all[i], value_bytes);
        };
        if (layout != "many") {
            put(0, 1, 0);
            return store.flush();
        }
        put(0, 4, 8);
        store.flush();
        put(1, 4, 8);
        store.compact();
        put(2, 4, 8);
        put(0, 16, 4);
        store.flush();
        store.erase(all[1]);
        put(5, 64, 4);
        store.flush();
        // One value is longer than a block of the log.
        put(3, all.size(), 33000);
        put(7, 4, 8);
    }

    // `read_for` gives the tables whose data the engine reads to look a key up.
    template <class ReadFor> void answer(ReadFor read_for) const {
        std::ofstream answers(dir_ + "/answers");
        for (const char *list : {"keys", "strangers"}) {
            std::ifstream probes(dir_ + "/" + list);
            for (std::string digits; std::getline(probes, digits);) {
                std::string names;
                for (const std::string &name : read_for(decode(digits))) names += " " + name;
                if (!names.empty()) answers << digits << '\t' << names.substr(1) << '\n';
            }
        }
        if (!answers.flush()) throw std::runtime_error("cannot write the answers");
    }

private:
    static std::string decode(const std::string &digits) {
        std::string key;
        for (size_t i = 0; i < digits.size(); i += 2) {
            key += static_cast<char>(std::stoi(digits.substr(i, 2), nullptr, 16));
        }
        return key;
    }

    std::vector<std::string> read(const std::string &name) const {
        std::ifstream file(dir_ + "/" + name);
        if (!file) throw std::runtime_error("cannot read " + name);
        std::vector<std::string> keys;
        for (std::string digits; std::getline(file, digits);) keys.push_back(decode(digits));
        return keys;
    }

    std::string dir_;
};
