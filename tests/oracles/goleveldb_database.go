// Has goleveldb write a database with tables and a log. README.md describes its arguments.
package main

import (
	"encoding/hex"
	"log"
	"os"
	"strings"

	"github.com/syndtr/goleveldb/leveldb"
	"github.com/syndtr/goleveldb/leveldb/filter"
	"github.com/syndtr/goleveldb/leveldb/opt"
	"github.com/syndtr/goleveldb/leveldb/util"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	dir := os.Args[1]
	list, err := os.ReadFile(dir + "/keys")
	check(err)
	keys := strings.Fields(string(list))
	options := opt.Options{Filter: filter.NewBloomFilter(10), BlockSize: 200, CompactionTableSize: 4000}
	db, err := leveldb.OpenFile(dir+"/db", &options)
	check(err)
	for i, digits := range keys {
		if i == len(keys)*3/4 {
			check(db.CompactRange(util.Range{}))
		}
		key, err := hex.DecodeString(digits)
		check(err)
		check(db.Put(key, []byte("value"), nil))
	}
	check(db.Close())
	check(os.WriteFile(dir+"/answers", nil, 0o644))
}
