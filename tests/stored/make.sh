#!/bin/bash
# Has a release's command write each sort of file, with TAG before each name: make.sh BLOOMWIRE TAG
set -euo pipefail
bloomwire=$(realpath "$1") tag=$2
cd "$(dirname "$0")"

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
        elastic) size=() ;;
        scalable) size=(-n 40) ;;
        timed) size+=(--for 876000h) ;;
    esac
    for name; do family "$name"; done |
        "$bloomwire" build --kind "$kind" "${size[@]}" --hash "$hash" --key-type "$type" \
            -o "filters/$tag-$kind-$hash-$type.bloom"
}

for kind in classic blocked counting scalable window static cuckoo timed elastic; do
    for hash in siphash13 xxh3; do
        build $hash text decimal uuid address
        build $hash int integer
    done
    build siphash13 hex three-bytes
    build xxh3 hex uuid-bytes
    build mix64 int integer
done

kind=blocked; build siphash13 domain three-bytes
kind=static; build siphash13 ip address
family decimal | "$bloomwire" build --kind elastic --removable -o "filters/$tag-removable.bloom"

# Two days of a signed exact list. The private key is not kept.
key=$(mktemp)
trap 'rm "$key"' EXIT
openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out "$key"
openssl pkey -in "$key" -pubout -out "updates/$tag-public.pem"
first=updates/$tag-monday.bloom second=updates/$tag-tuesday.bloom
seq 0 299 | "$bloomwire" build --kind static --never <(seq 300 999) --serial 1 -o "$first"
"$bloomwire" sign "$first" --key "$key"
seq 5 309 | "$bloomwire" build --never <(seq 0 4; seq 310 999) --amend "$first" -o "$second"
"$bloomwire" sign "$second" --key "$key"
"$bloomwire" diff "$first" "$second" -o "updates/$tag-tuesday.patch"

seq 50 | "$bloomwire" dedup --state "$tag-dedup.state" > /dev/null
