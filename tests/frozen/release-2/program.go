// Every exported name of the Go module.
package main

import (
	bw "bloomwire"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
)

var refusals = []bw.Error{
	bw.ErrInvalidArgument, bw.ErrClosed, bw.ErrReadOnly, bw.ErrInvalidRate, bw.ErrRateUnreachable, bw.ErrTooLarge,
	bw.ErrInvalidGeometry, bw.ErrInvalidSizing, bw.ErrOutOfMemory, bw.ErrFull, bw.ErrKeyLength, bw.ErrInvalidBatch,
	bw.ErrUnsupported, bw.ErrNotAFilter, bw.ErrUnknownVersion, bw.ErrUnknownKind, bw.ErrUnknownHash, bw.ErrUnknownFlags,
	bw.ErrUnknownKeyType, bw.ErrTruncated, bw.ErrHeaderChecksum, bw.ErrPayloadChecksum, bw.ErrMalformed,
	bw.ErrSecretRequired, bw.ErrWrongSecret, bw.ErrSecretUnsupported, bw.ErrMetadataTooLong, bw.ErrIO,
	bw.ErrMismatchKind, bw.ErrMismatchSize, bw.ErrMismatchHashes, bw.ErrMismatchHash, bw.ErrMismatchSeed,
	bw.ErrMismatchSecret, bw.ErrMismatchKeyRules, bw.ErrKeyRulesUnsupported, bw.ErrIntegerAsText, bw.ErrInvalidText,
	bw.ErrNoClock, bw.ErrInvalidClock, bw.ErrTooManyCopies, bw.ErrImmutable, bw.ErrConflict,
}

var ada, secret = []byte("ada"), []byte("0123456789abcdef")

func must[T any](value T, err error) T {
	ok(err)
	return value
}

func ok(errs ...error) {
	if err := errors.Join(errs...); err != nil {
		panic(err)
	}
}

// refused names the error, beside the answer that came with it.
func refused[T any](answer T, err error) string {
	var refusal bw.Error
	errors.As(err, &refusal)
	return fmt.Sprint(answer, " ", refusal.Name())
}

func plan(kind bw.Kind) bw.Geometry { return must(bw.Sizing{Kind: kind, Keys: 100, Rate: 0.01}.Plan()) }

func sum(f *bw.Filter) uint32 { return crc32.ChecksumIEEE(must(f.MarshalBinary())) }

// keyCalls is what a Filter and a Concurrent share.
type keyCalls interface {
	Insert([]byte) (bool, error)
	InsertString(string) (bool, error)
	InsertUint64(uint64) (bool, error)
	InsertDigest(bw.Digest) (bool, error)
	InsertBatch(bw.Keys) error
	Contains([]byte) (bool, error)
	ContainsString(string) (bool, error)
	ContainsUint64(uint64) (bool, error)
	ContainsDigest(bw.Digest) (bool, error)
	ContainsBatch([]bool, bw.Keys) ([]bool, error)
	Digest([]byte) (bw.Digest, error)
	DigestString(string) (bw.Digest, error)
	DigestUint64(uint64) (bw.Digest, error)
	Union(*bw.Filter) error
	Close() error
}

func fill(f keyCalls) {
	fmt.Println(must(f.Insert(ada)), must(f.InsertString("ada")), must(f.InsertUint64(1)), must(f.InsertDigest(must(f.DigestUint64(2)))))
	ok(f.InsertBatch(bw.IntegerKeys([]int64{-1})), f.InsertBatch(bw.FixedKeys([]byte("boblin"), 3)))
	fmt.Println(must(f.Contains(ada)), must(f.ContainsString("eve")), must(f.ContainsUint64(2)), must(f.ContainsDigest(must(f.Digest(ada)))))
	answers := must(f.ContainsBatch(nil, bw.OffsetKeys([]byte("bobeve"), []int32{0, 3, 6})))
	fmt.Println(must(f.ContainsBatch(answers, bw.SliceKeys([][]byte{ada}))), must(f.ContainsDigest(must(f.DigestString("lin")))))
}

func names() {
	fmt.Printf("%d %t\n", refusals, bw.Version() != "" && bw.ErrFull.Error() != "")
	fmt.Println(bw.KnownKinds()[:8], []bw.HashFunction{bw.SipHash13, bw.XXH3, bw.Mix64}, []bw.KeyType{bw.KeyTypeText, bw.KeyTypeHex, bw.KeyTypeInt})
	for _, kind := range []bw.Kind{bw.Classic, bw.Blocked, bw.Counting, bw.Scalable, bw.Window, bw.Static, bw.Cuckoo, bw.Timed} {
		for _, ability := range []bw.Ability{bw.CanInsert, bw.CanRemove, bw.CanMerge, bw.CanFold, bw.CanTurn, bw.CanShare, bw.CanExpire} {
			fmt.Print(kind.Supports(ability), " ")
		}
		g := plan(kind)
		fmt.Printf("%s %d %d %d %d %g %d %d %.4f\n", g.Kind.String(), g.Cells, g.Hashes, g.Generations, g.Capacity, g.Rate,
			g.Bytes(), must(g.BytesAt(1000)), must(g.RateAt(50)))
	}
	fmt.Println(must(bw.Sizing{Kind: bw.Window, Keys: 100, Bytes: 1024, Hashes: 3, Generations: 2}.Plan()).Cells)
	fmt.Println(must(bw.Sizing{Kind: bw.Classic, Keys: 100, BitsPerKey: 16}.Plan()).Cells)
}

func sharing() {
	plain, shared := must(bw.New(100, 0.01)), must(bw.CreateConcurrent(plan(bw.Blocked), bw.Hasher{}, nil))
	fill(plain)
	fill(shared)
	ok(shared.Union(plain))
	fmt.Println(sum(must(shared.Snapshot())) == sum(plain))
	ok(shared.Close(), plain.Close())
	fmt.Println(refused(plain.Contains(ada)), refused(shared.Insert(ada)))
}

func files() {
	hasher := bw.Hasher{Hash: bw.SipHash13, Seed: 7, IgnoreCase: true, Prefix: 2, KeyLength: 3, KeyType: bw.KeyTypeText, Unicode: bw.NFC}
	f := must(bw.Create(plan(bw.Scalable), hasher, secret))
	fmt.Println(must(f.InsertBatchReporting(nil, bw.StringKeys([]string{"ada", "ADD"}))), must(f.ContainsPrefix([]byte("zzz"))))
	ok(f.SetMetadata([]byte("list 7")), f.Save("f.bloom"))
	var info bw.Info = must(f.Info())
	fmt.Println(info.Geometry.Kind, info.Hasher == hasher, info.HasSecret, info.Layers, info.FileLen, string(info.Metadata), sum(f))
	var stream bytes.Buffer
	must(f.WriteTo(&stream))
	for _, opened := range []*bw.Filter{must(bw.Load("f.bloom", secret)), must(bw.Map("f.bloom", secret)),
		must(bw.MapUnverified("f.bloom", secret)), must(bw.FromBytes(stream.Bytes(), secret)), must(bw.Read(&stream, secret))} {
		fmt.Print(sum(opened) == sum(f), " ")
	}
	fmt.Println(errors.Is(new(bw.Filter).UnmarshalBinary(must(f.MarshalBinary())), bw.ErrSecretRequired))
}

func kinds() {
	counting := must(bw.Create(plan(bw.Counting), bw.Hasher{}, nil))
	fill(counting)
	digest, copied := must(counting.DigestString("bob")), must(counting.Copy())
	fmt.Println(must(counting.Count(ada)), must(counting.CountString("eve")), must(counting.CountUint64(1)), must(counting.CountDigest(digest)))
	fmt.Println(must(counting.Remove(ada)), must(counting.RemoveString("eve")), must(counting.RemoveUint64(1)), must(counting.RemoveDigest(digest)))
	fmt.Printf("%.0f %.0f %.0f %.1g %t\n", must(counting.EstimatedKeys()), must(counting.EstimatedUnion(copied)),
		must(counting.EstimatedIntersection(copied)), must(copied.EstimatedRate()), must(counting.IsOverfull()))
	ok(counting.Intersect(copied), counting.Union(copied), counting.Fold(0.01), copied.FoldTo(64))
	fmt.Println(sum(must(counting.ToClassic())), sum(copied))
	window := must(bw.Create(plan(bw.Window), bw.Hasher{}, nil))
	ok(window.Turn(), window.Clear())

	timed := must(bw.Create(plan(bw.Timed), bw.Hasher{Unicode: bw.Caseless}, nil))
	fmt.Println(refused(timed.Advance(1)), timed.StartClock(600, 1000), must(timed.InsertString("Straße")), must(timed.Advance(1600)))
	fmt.Println(must(timed.ContainsStringAt("STRASSE", 1700)), must(timed.ContainsAt([]byte("strasse"), 2400)), must(timed.ContainsUint64At(7, 1700)))
	fmt.Println(must(timed.Clock()) == bw.Clock{Duration: 600, Now: 1600})

	var builder *bw.Builder = must(bw.NewBuilder(0.1, bw.Hasher{Hash: bw.Mix64}, nil))
	ok(builder.SetThreads(1), builder.SpillTo(".", 1<<20))
	ok(builder.InsertBatch(bw.IntegerKeys([]uint64{1, 2})), builder.ExcludeBatch(bw.IntegerKeys([]uint64{3})))
	exact := must(builder.Build())
	fmt.Println(must(exact.IsExact()), sum(exact), refused(exact.InsertUint64(7)), builder.Close())
}

func main() {
	names()
	sharing()
	files()
	kinds()
}
