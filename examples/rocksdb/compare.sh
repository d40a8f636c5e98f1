#!/bin/sh
# Prints replay's skipped and wasted lookups beside RocksDB's own counters, and fails if they differ.
#
#     c++ -std=c++20 counters.cpp -lrocksdb -o counters
#     sh compare.sh ./counters STORED LOG
set -eu
counters=$1 stored=$2 log=$3
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

row() { printf '%-15s %4s %15s %15s %14s %14s\n' "$@"; }
# The first of the filters' figures that has this name.
figure() { sed -n "/\"filters\"/,\$s/.*\"$1\": \([0-9]*\).*/\1/p" "$scratch/replay" | head -n 1; }

row kind bits replay_skipped rocksdb_skipped replay_wasted rocksdb_wasted
status=0
for setting in rocksdb:6 rocksdb-legacy:4; do
    kind=${setting%:*} format_version=${setting#*:}
    for bits in 4 8 10 16; do
        bloomwire replay --stored "$stored" --queries "$log" --kind "$kind" --bits-per-key $bits \
            --json > "$scratch/replay"
        skipped=$(figure skipped) wasted=$(figure wasted)
        theirs=$("$counters" "$scratch/$kind-$bits" "$stored" "$log" "$format_version" $bits)
        row "$kind" $bits "$skipped" "${theirs% *}" "$wasted" "${theirs#* }"
        [ "$theirs" = "$skipped $wasted" ] || status=1
    done
done
exit $status
