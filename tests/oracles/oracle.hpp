// The arguments and files that README.md describes, for the C++ oracles.
#pragma once

#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string>
#include <vector>

class Job {
public:
    explicit Job(char **argv) : dir_(argv[1]), size_(argv[5]), option_(argv[7]) {}

    std::string path(const std::string &name) const { return dir_ + "/" + name; }
    double bits_per_key() const { return std::stod(size_.substr(size_.find('=') + 1)); }
    const std::string &option() const { return option_; }

    std::string read(const std::string &name) const {
        std::ifstream file = open(name);
        return {std::istreambuf_iterator<char>(file), {}};
    }

    std::vector<std::string> lines(const std::string &name) const {
        std::ifstream file = open(name);
        std::vector<std::string> lines;
        for (std::string line; std::getline(file, line);) lines.push_back(line);
        return lines;
    }

    void write(const std::string &name, const std::string &bytes) const {
        std::ofstream file(path(name), std::ios::binary);
        if (!(file << bytes << std::flush)) throw std::runtime_error("cannot write " + name);
    }

    template <class MayHold> void answer(MayHold may_hold) const {
        std::string answers;
        for (const std::string &probe : lines("probes")) {
            if (may_hold(probe)) answers += probe + "\n";
        }
        write("answers", answers);
    }

private:
    std::ifstream open(const std::string &name) const {
        std::ifstream file(path(name), std::ios::binary);
        if (!file) throw std::runtime_error("cannot read " + name);
        return file;
    }

    std::string dir_, size_, option_;
};
