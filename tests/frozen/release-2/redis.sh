# The commands and settings that the second release adds, in a private run of the server that $1 names.
set -eu
files=$(dirname "$0")/files
"$1" --port 0 --unixsocket socket --dir . --save '' --logfile log \
    --enable-debug-command yes --loadmodule "$BLOOMWIRE_MODULE" &
trap 'kill $!; wait' EXIT
for _ in $(seq 600); do [ -S socket ] || sleep 0.1; done

client() { redis-cli -s socket "$@"; }
ask() {
    echo "> $*"
    client --no-raw "$@"
}
# The figures of BLOOMWIRE.INFO. Later releases may add more.
figures() {
    local names='kind|capacity|target_rate|bytes|estimated_keys|overfull|duration|hash|key_type|ignore_case|unicode|metadata'
    client --raw BLOOMWIRE.INFO "$1" | paste - - | grep -E "^($names|fill|estimated_rate)\b" |
        sed -E '/^(fill|estimated_rate|target_rate)/s/\t.*//' | paste -s
}

ask CF.RESERVE cf 100 BUCKETSIZE 4 MAXITERATIONS 10 EXPANSION 2
ask CF.ADD cf ada
ask CF.ADDNX cf ada
ask CF.INSERT cf NOCREATE ITEMS ada bob
ask CF.INSERTNX fresh CAPACITY 50 ITEMS a a
ask CF.EXISTS cf bob
ask CF.MEXISTS cf ada eve
ask CF.COUNT cf ada
ask CF.DEL cf bob
ask CF.COMPACT cf
ask CF.INFO cf
ask CF.DEBUG cf
ask EVAL "local at = 0
    repeat
        local chunk = redis.call('CF.SCANDUMP', 'cf', at)
        at = chunk[1]
        if at ~= 0 then redis.call('CF.LOADCHUNK', 'moved', at, chunk[2]) end
    until at == 0" 0
ask CF.COUNT moved ada
client --raw CONFIG GET 'bloomwire.[bc]f-*' | paste - - | sort
ask CONFIG SET bloomwire.bf-initial-size 1000
ask BF.ADD bf ada
ask BF.DEBUG bf

ask BLOOMWIRE.RESERVE ids 0.01 100 KIND cuckoo HASH mix64 KEYTYPE int SEED 7 METADATA v7
ask BF.MADD ids 1 1 2
ask BLOOMWIRE.DEL ids 1 2 3
ask BLOOMWIRE.RESERVE names 0.01 100 IGNORECASE UNICODE nfc
ask BLOOMWIRE.RESERVE seen 0.01 100 FOR 24h GENERATIONS 4 AT 5
ask CF.ADD seen ada
ask BLOOMWIRE.ADVANCE seen 5
ask -x BLOOMWIRE.LOAD exact < "$files/static-exact.bloom"
ask DEBUG RELOAD
ask BLOOMWIRE.CONTAINS exact '7 Größe 민' '300 Größe 민'
ask BLOOMWIRE.CONTAINS seen ada eve
for key in ids names seen exact; do figures $key; done
client --raw -D '' BLOOMWIRE.DUMP ids | cksum

# An RDB file holds each value as DUMP gives it, so that of a RedisBloom cuckoo filter must load for good.
ask TYPE cf
if [ -n "${BLOOMWIRE_RECORD-}" ] && [ ! -e "$files/cf.dump" ]; then
    client --raw -D '' DUMP cf > "$files/cf.dump"
fi
ask -x RESTORE restored 0 < "$files/cf.dump"
ask CF.COUNT restored ada
