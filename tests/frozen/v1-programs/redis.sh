# Every command of the module, in a private run of the server that $1 names.
set -eu
"$1" --port 0 --unixsocket socket --dir . --save '' --logfile log \
    --enable-debug-command yes --loadmodule "$BLOOMWIRE_MODULE" &
trap 'kill $!; wait' EXIT
for _ in $(seq 600); do [ -S socket ] || sleep 0.1; done

client() { redis-cli -s socket "$@"; }
ask() {
    echo "> $*"
    client --no-raw "$@"
}
# An error's words may change, unless they are RedisBloom's.
refused() { client --no-raw "$@" | grep -o '^(error) [A-Z]*'; }

ask BF.RESERVE users 0.01 1000 EXPANSION 4
ask BF.RESERVE users 0.01 1000
ask BF.RESERVE tiny 0.001 2 NONSCALING
ask BF.ADD users ada
ask BF.MADD users ada bob
ask BF.MADD tiny a b c
ask BF.INSERT fresh CAPACITY 50 ERROR 0.001 EXPANSION 2 ITEMS a b a
ask BF.INSERT missing NOCREATE NONSCALING ITEMS a
ask BF.EXISTS users ada
ask -3 BF.MEXISTS users bob eve
ask BF.CARD users
ask BF.INFO users
for figure in CAPACITY SIZE FILTERS ITEMS EXPANSION; do ask BF.INFO fresh $figure; done
ask TYPE users
ask BF.SCANDUMP tiny 0
ask BF.SCANDUMP tiny 1
ask EVAL "local at = 0
    repeat
        local chunk = redis.call('BF.SCANDUMP', 'users', at)
        at = chunk[1]
        if at ~= 0 then redis.call('BF.LOADCHUNK', 'moved', at, chunk[2]) end
    until at == 0" 0
ask BF.MEXISTS moved ada eve

"$BLOOMWIRE_COMMAND" build -e ada -n 1000 --ignore-case -o banned.bloom
"$BLOOMWIRE_COMMAND" build -e mal --like banned.bloom -o late.bloom
ask -x BLOOMWIRE.LOAD banned < banned.bloom
refused -x BLOOMWIRE.LOAD banned < banned.bloom
ask BF.ADD banned eve
ask -x BLOOMWIRE.LOAD banned MERGE < late.bloom
ask DEBUG RELOAD
ask BLOOMWIRE.CONTAINS banned ADA eve mal bob
ask BLOOMWIRE.CONTAINS users ada eve
refused BLOOMWIRE.CONTAINS missing ada
ask TYPE banned
ask BF.INFO banned
client --raw -D '' BLOOMWIRE.DUMP banned | cksum
ask -x BLOOMWIRE.LOAD banned REPLACE < late.bloom
ask BF.MEXISTS banned ada mal
