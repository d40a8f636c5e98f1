//go:build ignore

// Times Bloomwire beside bits-and-blooms/bloom: a million keys at 1%, with half of the queries present.
package main

import (
	"encoding/binary"
	"fmt"
	"log"
	"math"
	"syscall"

	"bloomwire"

	"github.com/bits-and-blooms/bloom/v3"
)

const count, rate, rounds = 1_000_000, 0.01, 5

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func cpuNanoseconds() float64 {
	var usage syscall.Rusage
	must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return float64(usage.Utime.Nano() + usage.Stime.Nano())
}

// A pass inserts or queries the keys from one index to another.
type pass func(from, to int)

func each(call func(i int)) pass {
	return func(from, to int) {
		for i := from; i < to; i++ {
			call(i)
		}
	}
}

func main() {
	numbers, texts := make([]uint64, 2*count), make([]string, 2*count)
	for i := range numbers {
		numbers[i], texts[i] = uint64(i), fmt.Sprintf("user%012d@example.com", i)
	}
	ours, peer := must(bloomwire.New(count, rate)), bloom.NewWithEstimates(count, rate)
	answers, word := make([]bool, 0, count), make([]byte, 8)
	spelled := func(i int) []byte { return binary.LittleEndian.AppendUint64(word[:0], numbers[i]) }
	batches := func(keys func(from, to int) bloomwire.Keys) [2]pass {
		return [2]pass{
			func(from, to int) { must(0, ours.InsertBatch(keys(from, to))) },
			func(from, to int) { must(ours.ContainsBatch(answers, keys(from, to))) },
		}
	}
	peerNumbers := [2]pass{each(func(i int) { peer.Add(spelled(i)) }), each(func(i int) { peer.Test(spelled(i)) })}
	peerTexts := [2]pass{each(func(i int) { peer.AddString(texts[i]) }), each(func(i int) { peer.TestString(texts[i]) })}
	rows := []struct {
		name       string
		ours, peer [2]pass
	}{
		{"Batch of integers", batches(func(from, to int) bloomwire.Keys { return bloomwire.IntegerKeys(numbers[from:to]) }), peerNumbers},
		{"Batch of strings", batches(func(from, to int) bloomwire.Keys { return bloomwire.StringKeys(texts[from:to]) }), peerTexts},
		{"One integer a call", [2]pass{
			each(func(i int) { must(ours.InsertUint64(numbers[i])) }), each(func(i int) { must(ours.ContainsUint64(numbers[i])) }),
		}, peerNumbers},
		{"One string a call", [2]pass{
			each(func(i int) { must(ours.InsertString(texts[i])) }), each(func(i int) { must(ours.ContainsString(texts[i])) }),
		}, peerTexts},
	}

	fmt.Println("| Keys | Insert | bloom | Ratio | Query | bloom | Ratio |\n|---|--:|--:|--:|--:|--:|--:|")
	for _, row := range rows {
		best := [4]float64{math.Inf(1), math.Inf(1), math.Inf(1), math.Inf(1)}
		for range rounds {
			must(peer.ClearAll(), ours.Clear())
			for i, run := range []pass{row.ours[0], row.peer[0], row.ours[1], row.peer[1]} {
				from, start := i/2*count/2, cpuNanoseconds()
				run(from, from+count)
				best[i] = min(best[i], (cpuNanoseconds()-start)/count)
			}
		}
		fmt.Printf("| %s | %.1f | %.1f | %.1f | %.1f | %.1f | %.1f |\n",
			row.name, best[0], best[1], best[1]/best[0], best[2], best[3], best[3]/best[2])
	}
}
