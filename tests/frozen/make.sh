#!/bin/sh
# Writes the files of one format version: make.sh PATH_TO_BLOOMWIRE NEW_FOLDER
set -eu
bloomwire=$1 folder=$2
mkdir "$folder" # fails on a folder that exists, since released files never change
printf 0123456789abcdef > "$folder/secret"

build() {
    name=$1
    shift
    "$bloomwire" build -o "$folder/$name.bloom" "$@"
}

for kind in classic blocked counting scalable window; do
    capacity=300
    [ $kind = scalable ] && capacity=64
    for hash in siphash13 xxh3; do
        seq -f 'key %g' 300 | build $kind-$hash --kind $kind --hash $hash -n $capacity
    done
done
seq -f 'key %g' 300 | build blocked-4-hashes --kind blocked --hashes 4
seq -f 'key %g' 300 | build blocked-16-hashes --kind blocked --hashes 16
seq -f 'key %g' 300 | build secret --secret-file "$folder/secret" --seed 7 --metadata 'list 7'
seq -f 'KEY %g' 300 | build ignore-case-prefix --hash xxh3 --seed 7 --ignore-case --prefix 6
seq 300 | build integers --key-type int
rm "$folder/secret"
