#!/bin/sh
# Turns Cargo's static library into an archive of one object that defines only the header's
# functions. Cargo's own would stand in for the program's memcpy, libm and compiler helpers, and
# clash with any other Rust archive.
#
# usage: seal.sh hosted|bare-metal CARGO_ARCHIVE ARCHIVE LD OBJCOPY AR
set -eu
system=$1 built=$2 archive=$3 ld=$4 objcopy=$5 ar=$6

scratch=$(mktemp -d "$archive.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
object=$scratch/bloomwire.o

if [ "$system" = hosted ]; then
    roots=$(sed -n 's/^[A-Za-z][^(]*[ *]\(bloomwire_[a-z0-9_]*\)(.*/--undefined=\1/p' \
        "$(dirname "$0")/../include/bloomwire.h")
    # shellcheck disable=SC2086 # one option for each function
    "$ld" -r --gc-sections $roots "$built" -o "$object"
    # With its section groups, the linker would merge our private symbols with another archive's.
    unwanted=.group
else
    # Link-time optimisation leaves all our code in one member.
    "$ar" p "$built" "$("$ar" t "$built" | grep '^bloomwire')" > "$object"
    # Bare-metal gcc writes no stack note, and its linker warns when only some objects have one.
    unwanted=.note.GNU-stack
fi

"$objcopy" -R "$unwanted" -R .llvmbc -R .llvmcmd --strip-debug -w -G 'bloomwire_*' "$object"
"$ar" rcsD "$scratch/archive" "$object"
mv -f "$scratch/archive" "$archive"
