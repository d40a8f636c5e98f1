// See README.md.
package main

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"log"
	"math/big"
	"os"
	"slices"
	"strings"

	"bloomwire"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func named[T interface {
	~uint32
	fmt.Stringer
}](name string) T {
	code := T(255)
	for code > 0 && code.String() != name {
		code--
	}
	return code
}

type testCase struct {
	name, way string
	sizing    bloomwire.Sizing
	hasher    bloomwire.Hasher
	secret    []byte
}

func parse(line string) (c testCase) {
	var kind, hash, keyType string
	var keyed bool
	h := &c.hasher
	must(fmt.Sscan(line, &c.name, &kind, &c.sizing.Keys, &hash, &h.Seed, &keyed,
		&h.IgnoreCase, &h.Unicode, &h.Prefix, &h.KeyLength, &keyType, &c.way))
	c.sizing.Kind, c.sizing.Rate = named[bloomwire.Kind](kind), 0.01
	h.Hash, h.KeyType = named[bloomwire.HashFunction](hash), named[bloomwire.KeyType](keyType)
	if keyed {
		c.secret = []byte("sixteen  letters")
	}
	return c
}

func (c testCase) listed(ending string) (keys [][]byte) {
	for line := range strings.Lines(string(must(os.ReadFile(c.name + "." + ending)))) {
		key := []byte(strings.TrimSuffix(line, "\n"))
		if c.hasher.KeyType == bloomwire.KeyTypeInt {
			number, _ := new(big.Int).SetString(string(key), 10)
			key = binary.LittleEndian.AppendUint64(nil, number.And(number, new(big.Int).SetUint64(1<<64-1)).Uint64())
		}
		keys = append(keys, key)
	}
	return keys
}

func (c testCase) build(keys, never [][]byte) *bloomwire.Filter {
	if c.sizing.Kind == bloomwire.Static {
		builder := must(bloomwire.NewBuilder(0.01, c.hasher, c.secret))
		must(0, builder.InsertBatch(bloomwire.SliceKeys(keys)))
		must(0, builder.ExcludeBatch(bloomwire.SliceKeys(never)))
		return must(builder.Build())
	}
	if c.way == "concurrent" {
		shared := must(bloomwire.CreateConcurrent(must(c.sizing.Plan()), c.hasher, c.secret))
		must(0, shared.InsertBatch(bloomwire.SliceKeys(keys)))
		return must(shared.Snapshot())
	}
	if c.way == "shared" {
		shared := must(bloomwire.CreateShared("go.live", must(c.sizing.Plan()), c.hasher, c.secret))
		must(0, shared.InsertBatch(bloomwire.SliceKeys(keys)))
		return must(shared.Snapshot())
	}
	made := must(bloomwire.Create(must(c.sizing.Plan()), c.hasher, c.secret))
	if c.sizing.Kind == bloomwire.Timed {
		must(0, made.StartClock(1000, 5000))
	}
	if c.way == "digest" {
		for _, key := range keys {
			must(made.InsertDigest(must(made.Digest(key))))
		}
	} else if c.way == "tuple" {
		second := bloomwire.IntegerKeys(slices.Repeat([]int64{-42}, len(keys)))
		must(0, made.InsertBatch(bloomwire.TupleKeys(bloomwire.SliceKeys(keys), second)))
	} else {
		must(0, made.InsertBatch(bloomwire.SliceKeys(keys)))
	}
	must(0, made.InsertBatch(bloomwire.SliceKeys(never)))
	for _, key := range never {
		must(made.Remove(key))
	}
	if c.sizing.Kind == bloomwire.Timed {
		must(made.Advance(5600))
	}
	return made
}

func main() {
	for cases := bufio.NewScanner(os.Stdin); cases.Scan(); {
		c := parse(cases.Text())
		made := c.build(c.listed("keys"), c.listed("never"))
		must(0, made.SetMetadata([]byte("list 7")))
		must(0, made.Save("go-"+c.name+".bloom"))

		loaded := must(bloomwire.Load("rust-"+c.name+".bloom", c.secret))
		contains := loaded.Contains
		if c.sizing.Kind == bloomwire.Timed {
			contains = func(key []byte) (bool, error) { return loaded.ContainsAt(key, 6000) }
		}
		if c.way == "tuple" {
			contains = func(key []byte) (bool, error) { return loaded.ContainsDigest(must(loaded.DigestTuple(key, -42))) }
		}
		var line []byte
		for _, key := range c.listed("probes") {
			line = append(line, map[bool]byte{false: '0', true: '1'}[must(contains(key))])
		}
		fmt.Printf("%s\n", line)
	}
}
