# The subcommands, flags and JSON fields that the second release adds. Messages may change.
set -u
export LC_ALL=C
files=$(dirname "$0")/files

bloomwire() { "$BLOOMWIRE_COMMAND" "$@" 2> /dev/null; }

# Shows the arguments, the output and the exit status.
run() {
    echo "\$ $*"
    bloomwire "$@"
    echo "status $?"
}

# The same for a subcommand that writes the file $1, of which it shows the checksum.
makes() {
    run "${@:2}" -o "$1"
    cksum "$1"
}

# Shows what the Python expression $1 makes of the JSON `it`. Later releases may add fields.
json() {
    echo "\$ ${*:2}"
    bloomwire "${@:2}" --json | python3 -c "
import json, sys
it = json.load(sys.stdin, parse_float=lambda text: float('%.3g' % float(text)))
pick = lambda record, names: [record[name] for name in names.split()]
print($1)"
}

cp -r "$files"/. "$files"/../../v1-programs/int64.parquet .
seq -f 'user%g' 300 > users.txt
seq -f 'user%g' 301 2000 > others.txt

json "it['advice']['kind'], bool(it['advice']['reason'])" plan -n 1M --keys-are known --keys-leave never --runs-on flash
for value in counted unbounded; do json "it['advice']['kind']" plan -n 1M --keys-are $value --runs-on server; done
for value in removed time count; do json "it['advice']['kind']" plan -n 1M --keys-leave $value --runs-on device; done
json "[(one['kind'], bool(one['reason'])) for one in it['unfit'] if one['kind'] == 'blocked']" plan -n 1e12

makes static.bloom build users.txt --kind static
makes exact.bloom build users.txt --kind static --never others.txt
run query exact.bloom others.txt users.txt -c
run build users.txt --kind static --never users.txt -o neither.bloom
run add static.bloom -e ada
makes cuckoo.bloom build users.txt users.txt --kind cuckoo
run remove cuckoo.bloom -e user7 --metadata 'list 8'
cksum cuckoo.bloom
run build -e ada --for 24h -n 100 -o day.bloom
run build -e ada --kind window --for 1h -n 100 -o hour.bloom
run add day.bloom -e bob
run query day.bloom -e ada -e bob -e eve
seq 100 | makes a.bloom build --hash mix64
makes a.bloom build -e Straße --unicode caseless -p 1e-6
run query a.bloom -e STRASSE
makes a.bloom build -e é --unicode nfc
for file in exact cuckoo timed-4-generations caseless; do
    json "pick(it, 'kind bytes bits_per_key bound_bits_per_key exact unicode duration now')" info $file.bloom
done

makes live.bloom build users.txt --kind classic -n 400
run add live.bloom --in-place -e ada
run add live.bloom --rewrite -e bob --metadata 'list 8'
run mend live.bloom | tail -n 1
makes both.bloom merge live.bloom live.bloom --metadata 'list 9'
makes counting.bloom build users.txt --kind counting
makes a.bloom fold counting.bloom --kind classic
makes a.bloom patch monday.bloom tuesday.patch
run diff tuesday.bloom monday.bloom --output back.patch
makes a.bloom patch tuesday.bloom back.patch
run patch tuesday.bloom tuesday.patch -o neither.bloom
bloomwire emit monday.bloom --lang arduino --name deny | grep PROGMEM

printf '# Advertisers\n0.0.0.0 user1 user2 # since May\n' > hosts
printf '{"user": {"name": "user3"}}\n{"user": {"name": "eve"}}\n' > events.jsonl
printf 'Sorted by,name\n\nname,total\n"user4",1\neve,2\n' > sorted.csv
run query exact.bloom hosts --column 2- --delimiter whitespace --comment '#'
run query exact.bloom events.jsonl --column user.name --rows
run query exact.bloom sorted.csv --column name --header-line 3 --rows -v
printf '\0\0\n' | makes a.bloom build --binary
python3 -c "
import bz2, lzma
open('a.bz2', 'wb').write(bz2.compress(b'user5\n')); open('a.xz', 'wb').write(lzma.compress(b'user6\n'))"
run query exact.bloom a.bz2 a.xz
run query exact.bloom cuckoo.bloom --filter live.bloom -e user7 -e ada
run query exact.bloom --which -e user7
makes ids.bloom build int64.parquet --column k
run query int64.parquet --column k int64.parquet --keys-column k -c
printf 'a\nb\na\n' | run dedup --for 10m -n 100

makes legacy.bin build users.txt --format rocksdb-legacy --bits-per-key 10
makes a.bin build -e ada --format guava -n 100
makes b.bin build -e bob --format guava -n 100
makes c.bin merge --format guava a.bin b.bin
table='format filter parts prefix column_family filter_bytes keys bits_per_key'
json "pick(it, '$table')" info 000007.sst --format rocksdb
json "pick(it['total'], 'tables filter_bytes keys bits_per_key estimated_rate'), it['logs'], \
[pick(one, 'file level unfiltered $table') for one in it['tables']]" info . --format rocksdb
run query . --format rocksdb -e key-7 -e key-7000
json "[pick(one, 'kind bytes skipped wasted') for one in it['filters']]" replay --stored users.txt \
    --queries others.txt --bits-per-key 10 --kind static,cuckoo,rocksdb,rocksdb-legacy,leveldb,parquet
