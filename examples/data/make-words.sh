#!/bin/sh
# Makes words.txt and COPYRIGHT again. Needs Debian 12's package lists; installs nothing.
set -eu

here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"

apt-get download wamerican-small=2020.12.07-2
dpkg -x ./*.deb .
awk 'NR % 5 == 0' usr/share/dict/american-english-small > "$here/words.txt"
cp usr/share/doc/wamerican-small/copyright "$here/COPYRIGHT"
