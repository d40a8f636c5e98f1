# Every subcommand, flag and JSON field of the command. Messages are for people, and may change.
set -u
export LC_ALL=C
here=$(dirname "$0")

bloomwire() { "$BLOOMWIRE_COMMAND" "$@" 2> /dev/null; }

# Shows the arguments, the output and the exit status.
run() {
    echo "\$ $*"
    bloomwire "$@"
    echo "status $?"
}

# The same for a subcommand that writes the file $1, of which it shows the checksum.
makes() {
    local file=$1
    shift
    run "$@" -o "$file"
    cksum "$file"
}

# Shows what the Python expression $1 makes of the JSON `it`. Later releases may add fields.
json() {
    local expression=$1
    shift
    echo "\$ $*"
    bloomwire "$@" --json | python3 -c "
import json, sys
it = json.load(sys.stdin, parse_float=lambda text: float('%.3g' % float(text)))
pick = lambda record, names: [record[name] for name in names.split()]
print($expression)"
}

info() {
    json "pick(it, 'kind bytes file_bytes cells hashes layers generations hash seed secret \
key_type key_length ignore_case prefix capacity target_rate estimated_keys estimated_rate \
overfull metadata metadata_hex')" info "$@"
}

plan() {
    json "pick(it['textbook'], 'bits hashes bits_per_key mib'), \
[pick(kind, 'kind capacity rate bytes bits_per_key cells hashes') for kind in it['kinds'] \
if kind['kind'] in 'classic blocked counting scalable window'.split()]" plan "$@"
}

seq -f 'user%g@example.com' 300 > users.txt
seq -f 'user%g@example.com' 201 5200 > log.txt
gzip -n < users.txt > users.txt.gz
printf 0123456789abcdef > secret
printf 'Customers\r\n\r\nId;E-Mail\r\n1;"Ada@example.com"\r\n2;bob@example.com\r\n' > export.csv
printf '5BAA61E4:52\n7c4a8d09:3\n' > leaked.txt

plan -n 1M -p 1%
plan --bytes 64KiB --rate 1/1000
plan --capacity 1_000 --bytes 2KB --kind classic --hashes 5
bloomwire plan -n 5000 --kind window --lang c --name recent |
    grep -E '^#define RECENT_(KIND|CELLS|HASHES|GENERATIONS|CAPACITY|RATE|BYTES) '
run plan -n 10 -p 1

for kind in classic blocked counting scalable window; do
    makes $kind.bloom build users.txt --kind $kind -n 400 -p 0.01
    info $kind.bloom
    run query $kind.bloom log.txt -c
    run add $kind.bloom -e ada --key bob
    run verify $kind.bloom users.txt -e ada
    cksum $kind.bloom
done
makes default.bloom build users.txt.gz --threads 2
makes piped.bloom build - < users.txt
bloomwire build users.txt --output - | cksum
makes a.bloom build users.txt --bits-per-key 12 --hashes 4 --hash xxh3 --seed 7
makes a.bloom build users.txt --bytes 1KiB --capacity 300
makes a.bloom build users.txt --rate 1e-6 --prefix 6 --ignore-case --metadata 'list 7'
info a.bloom
makes secret.bloom build users.txt --secret-file secret
info secret.bloom --secret-file secret
run query secret.bloom -e user7@example.com
run query secret.bloom -e user7@example.com --secret-file secret
makes a.bloom build export.csv --column e-mail --ignore-case
run query a.bloom -e ada@example.com
makes a.bloom build leaked.txt --column 1 --delimiter : --no-quotes --key-type hex
run query a.bloom -e 5baa61e4 --key-type hex
run query a.bloom -e 5baa
seq -5 5 | makes a.bloom build --key-type int
info a.bloom
printf ' caf\xe9 \n' | makes a.bloom build --trim --encoding latin1
run query a.bloom -e café
run build /dev/null -o empty.bloom

run query default.bloom -e user7@example.com -e nobody
run query default.bloom -e user7@example.com -e nobody -v
run query default.bloom -e nobody --count
run query default.bloom -e nobody --invert-match --quiet --unverified
run query default.bloom -q -e nobody
run query users.txt -e nobody
run verify default.bloom -e nobody
run remove counting.bloom -e ada
run remove counting.bloom -e ada
run remove classic.bloom -e ada

makes late.bloom build -e late --like blocked.bloom
makes all.bloom merge blocked.bloom late.bloom
makes both.bloom merge all.bloom late.bloom --intersect
makes small.bloom fold late.bloom --rate 1%
run query small.bloom -e late
run merge blocked.bloom classic.bloom -o neither.bloom

printf 'a\nb\nA\na\n' | run dedup -n 1000 -p 1e-6
printf 'a\nb\nA\na\n' | run dedup --window 100 --rate 1e-6 --ignore-case --hash xxh3
printf '1\n01\n2\n' | run dedup --key-type int --capacity 10 --secret-file secret
printf 'id,email\n1,a\n2,a\n3,b\n' | run dedup --column email

run emit small.bloom --lang c --name deny -o deny.c
bloomwire emit secret.bloom --lang rust --secret-file secret | grep 'pub static'
grep -E '^(extern )?const' deny.c
grep -o '0x[0-9a-f][0-9a-f]' deny.c | cksum

for format in parquet guava guava-32 spark spark-v1 redis redis-nonscaling rocksdb leveldb; do
    makes foreign.bin build users.txt --format $format
    run query foreign.bin --format $format log.txt -c
    json "pick(it, 'format bytes hashes hash seed capacity target_rate estimated_keys'), \
it['estimated_rate'] < 0.02" info foreign.bin --format $format
done
for type in int int32 utf16 hex; do
    seq 10 99 | makes foreign.bin build --format guava --key-type $type
    run query foreign.bin --format guava --key-type $type -e 42
done
cp "$here/int64.parquet" .
run query int64.parquet --column k -e -42 -e 123456789
json "[pick(group, 'format bytes') for group in it['row_groups']]" info int64.parquet --column k

replay() {
    json "pick(it, 'stored_keys queries absent_queries timing'), 'recommended' in it, \
pick(it['no_filter'], 'skipped wasted'), it['no_filter']['seconds'] >= it['lookup_seconds'], \
[(pick(one, 'kind prefix bits_per_key bytes predicted_rate measured_rate skipped wasted \
cache_lines'), one['seconds'] >= one['filter_seconds']) for one in it['filters']]" replay "$@"
}
replay --stored users.txt --queries log.txt --lookup-cost 1ms --bits-per-key 4,10 \
    --kind blocked,classic,counting --prefix 7 --hash xxh3 --ignore-case --plot cost.svg
grep -c '<svg' cost.svg
python3 -c "
import sqlite3
with sqlite3.connect('app.db') as db:
    db.execute('create table users (id integer primary key)')
    db.executemany('insert into users values (?)', [(id,) for id in range(100)])"
(echo asked; seq 50 249) > asked.csv
replay --sqlite app.db --table users --column id --queries asked.csv --queries-column asked \
    --key-type int --bits-per-key 8 --kind classic

# Later releases may add subcommands, each with its page.
pages='plan|build|query|add|remove|info|verify|merge|fold|dedup|emit|replay|manual'
run manual share | sed -E "/bloomwire-($pages)\.1\$/b; /bloomwire-.*\.1\$/d"
ls share/man/man1/bloomwire.1
bloomwire --version | cut -d ' ' -f 1
bloomwire help build > /dev/null && bloomwire --help > /dev/null && echo helped
