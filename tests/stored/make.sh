#!/bin/bash
# Has a release's command write a filter of each kind, hash and key type: make.sh BLOOMWIRE FOLDER
set -euo pipefail
bloomwire=$1 folder=$2

# The first 50 keys of each family that `crates/core/tests/core/stored.rs` defines.
family() {
    for n in $(seq 0 49); do
        case $1 in
            decimal | integer) echo "$n" ;;
            uuid) printf '123e4567-e89b-12d3-a456-%012x\n' "$n" ;;
            address) echo "10.0.0.$n" ;;
            three-bytes) printf '%06x\n' "$n" ;;
            uuid-bytes) printf '123e4567e89b12d3a456%012x\n' "$n" ;;
        esac
    done
}

build() {
    local hash=$1 type=$2 size=(-n 150)
    shift 2
    case $kind in
        static) size=() ;;
        scalable) size=(-n 40) ;;
        timed) size+=(--for 24h) ;;
    esac
    for name; do family "$name"; done |
        "$bloomwire" build --kind "$kind" "${size[@]}" --hash "$hash" --key-type "$type" \
            -o "$folder/$kind-$hash-$type.bloom"
}

for kind in classic blocked counting scalable window static cuckoo timed; do
    for hash in siphash13 xxh3; do
        build $hash text decimal uuid address
        build $hash int integer
    done
    build siphash13 hex three-bytes
    build xxh3 hex uuid-bytes
    build mix64 int integer
done
{ family three-bytes; family uuid-bytes; } |
    "$bloomwire" build --key-type hex -o "$folder/hex-any-length.bloom"
