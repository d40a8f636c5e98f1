package bloomwire

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
)

func ok(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	ok(err)
	return value
}

func failure[T any](_ T, err error) error { return err }

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func refused(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

func span(from, to int64) Keys {
	keys := make([]int64, to-from)
	for i := range keys {
		keys[i] = from + int64(i)
	}
	return IntegerKeys(keys)
}

func plan(kind Kind, keys uint64) Geometry {
	return must(Sizing{Kind: kind, Keys: keys, Rate: 0.001}.Plan())
}
func fileOf(f *Filter) []byte { return must(f.MarshalBinary()) }

func holding(kind Kind, keys Keys) *Filter { return hashedBy(Hasher{}, kind, keys) }

// hashedBy makes the filter of some keys, which is built if its kind takes no inserts.
func hashedBy(hasher Hasher, kind Kind, keys Keys) *Filter {
	if !kind.Supports(CanInsert) {
		builder := must(NewBuilder(0.001, hasher, nil))
		ok(builder.InsertBatch(keys))
		return must(builder.Build())
	}
	f := must(Create(plan(kind, 5000), hasher, nil))
	ok(f.InsertBatch(keys))
	return f
}

func found(f *Filter, keys Keys) int {
	return len(slices.DeleteFunc(must(f.ContainsBatch(nil, keys)), func(maybe bool) bool { return !maybe }))
}

func together(works ...func()) {
	var group sync.WaitGroup
	for _, work := range works {
		group.Add(1)
		go func() {
			defer group.Done()
			work()
		}()
	}
	group.Wait()
}

func times(count int, work func()) func() {
	return func() {
		for range count {
			work()
		}
	}
}

// every lists the members of one of the library's lists.
func every[T interface {
	~uint32
	fmt.Stringer
}]() (all []T) {
	for code := T(1); code < 256; code++ {
		if code.String() != "" {
			all = append(all, code)
		}
	}
	return all
}

func TestEveryKeyIsFoundAndTheRateHolds(t *testing.T) {
	equal(t, Kinds()[:2], []Kind{Classic, Blocked})
	for _, kind := range Kinds() {
		for _, hash := range every[HashFunction]() {
			f := must(FromBytes(fileOf(hashedBy(Hasher{Hash: hash}, kind, span(0, 5000))), nil))
			equal(t, found(f, span(0, 5000)), 5000)
			equal(t, found(f, span(5000, 205_000)) < 280, true)
			equal(t, math.Abs(must(f.EstimatedKeys())-5000) < 250 && must(f.EstimatedRate()) < 0.0013, true)
			equal(t, must(f.IsOverfull()), false)
			equal(t, must(f.Info()).Geometry.Kind, kind)
			if kind.Supports(CanInsert) {
				ok(f.Clear())
				equal(t, must(f.ContainsUint64(7)), false)
			}
		}
	}
}

func TestNothingPrintsTheSecret(t *testing.T) {
	// The secret is one word twice. These are that word and its bytes, in every base that a verb has.
	secret, word := bytes.Repeat([]byte("Zq"), 8), uint64(0x715a715a715a715a)
	traces := []string{"ZqZq", fmt.Sprint(word), "715a715a", "715A715A", "5a715a71", "90 113", fmt.Sprintf("%o", word), fmt.Sprintf("%b", word)}
	geometry := plan(Blocked, 10)
	filter, shared := must(Create(geometry, Hasher{}, secret)), must(CreateConcurrent(geometry, Hasher{}, secret))
	builder, digest := must(NewBuilder(0.01, Hasher{}, secret)), must(filter.DigestString("key"))
	inside := struct {
		filter *Filter
		digest Digest
	}{filter, digest}
	for _, value := range []any{filter, shared, builder, digest, &digest, []Digest{digest}, inside, &inside, must(filter.Info())} {
		for _, verb := range "vsqdxXobcUtegp" {
			for _, flag := range []string{"", "+", "#"} {
				printed := fmt.Sprintf("%"+flag+string(verb), value)
				if slices.ContainsFunc(traces, func(trace string) bool { return strings.Contains(printed, trace) }) {
					t.Errorf("%%%s%c of %T gave %s", flag, verb, value, printed)
				}
			}
		}
	}
}

func TestEveryFormOfABatchIsItsKeys(t *testing.T) {
	texts, data := []string{"ab", "é", "\x00\xff"}, []byte("abé\x00\xff")
	single := holding(Classic, Keys{})
	for _, text := range texts {
		equal(t, must(single.InsertString(text)), true)
	}
	for _, keys := range []Keys{
		StringKeys(texts), SliceKeys(slices.Collect(slices.Chunk(data, 2))), FixedKeys(data, 2),
		OffsetKeys(data, []int32{0, 2, 4, 6}), OffsetKeys(data, []uint64{0, 2, 4, 6}),
	} {
		equal(t, fileOf(holding(Classic, keys)), fileOf(single))
		equal(t, must(single.ContainsBatch([]bool{false}, keys)), []bool{false, true, true, true})
	}
	for _, keys := range []Keys{StringKeys(nil), StringKeys([]string{}), FixedKeys(nil, 1), OffsetKeys(nil, []int32{0}), IntegerKeys[int64](nil)} {
		equal(t, found(single, keys), 0)
	}
	equal(t, must(single.InsertBatchReporting([]bool{true}, StringKeys([]string{"", "", "ab"}))), []bool{true, true, false, false})
	equal(t, must(single.Contains(nil)), true)
	for _, keys := range []Keys{FixedKeys(data, 4), FixedKeys(data, 0), OffsetKeys(data, []int32{0, 7}), OffsetKeys(data, []int64{2, -1})} {
		refused(t, single.InsertBatch(keys), ErrInvalidBatch)
	}
}

func TestLongBatchesKeepTheirOrder(t *testing.T) {
	texts, want := make([]string, 3*partKeys), make([]bool, 3*partKeys)
	f := must(New(10_000, 1e-9))
	for i := range texts {
		texts[i] = fmt.Sprint(i, strings.Repeat("x", i/4000*(i%900)))
		want[i] = i%3 == 0 && must(f.InsertString(texts[i]))
	}
	equal(t, must(f.ContainsBatch(nil, StringKeys(texts))), want)
}

func TestNoCallKeepsItsKey(t *testing.T) {
	// The buffer lies beside a pointer, in one object.
	source := &struct {
		next   *int
		buffer [2]byte
	}{next: new(int)}
	f := holding(Classic, Keys{})
	for i := range byte(100) {
		source.buffer = [2]byte{i, i}
		must(f.Insert(source.buffer[:1]))
		ok(errors.Join(f.InsertBatch(FixedKeys(source.buffer[:], 2)), f.SetMetadata(source.buffer[:])))
	}
	clear(source.buffer[:])
	for i := range byte(100) {
		equal(t, found(f, SliceKeys([][]byte{{i}, {i, i}})), 2)
	}
	equal(t, must(f.Info()).Metadata, []byte{99, 99})
}

func TestAnErrorNeverReadsAsAbsent(t *testing.T) {
	f := must(Create(plan(Counting, 10), Hasher{KeyType: KeyTypeInt, KeyLength: 8, Verbatim: true}, nil))
	for want, query := range map[error]func() (bool, error){
		ErrInvalidArgument: func() (bool, error) { return f.ContainsString("12345678") },
		ErrKeyLength:       func() (bool, error) { return f.Contains([]byte("short")) },
		ErrInvalidBatch:    func() (bool, error) { return only(f.ContainsBatch(nil, OffsetKeys(nil, []int32{0, 8}))) },
	} {
		maybe, err := query()
		refused(t, err, want)
		equal(t, maybe, true)
	}
	refused(t, f.InsertBatch(StringKeys([]string{"12345678"})), ErrInvalidArgument)
	equal(t, ErrKeyLength.Name(), "KEY_LENGTH")
}

// Every method is called with zero arguments, so a new one cannot be forgotten.
func TestClosedNilAndZeroValuesGiveErrors(t *testing.T) {
	filter, shared := holding(Counting, Keys{}), must(CreateConcurrent(plan(Blocked, 10), Hasher{}, nil))
	builder := must(NewBuilder(0.01, Hasher{}, nil))
	ok(errors.Join(filter.Close(), filter.Close(), shared.Close(), builder.Close()))
	for _, dead := range []any{
		filter, new(Filter), (*Filter)(nil), shared, new(Concurrent), (*Concurrent)(nil), builder, new(Builder), (*Builder)(nil),
	} {
		value := reflect.ValueOf(dead)
		for i := range value.NumMethod() {
			name, method := value.Type().Method(i).Name, value.Method(i)
			if name == "Close" || name == "UnmarshalBinary" {
				continue
			}
			arguments := make([]reflect.Value, method.Type().NumIn())
			for j := range arguments {
				arguments[j] = reflect.Zero(method.Type().In(j))
			}
			call := method.Call
			if method.Type().IsVariadic() {
				call = method.CallSlice
			}
			results := call(arguments)
			if err, _ := results[len(results)-1].Interface().(error); !errors.Is(err, ErrClosed) {
				t.Errorf("%T.%s gave %v", dead, name, err)
			}
			if strings.HasPrefix(name, "Contains") && results[0].Interface() == false {
				t.Errorf("%T.%s said absent", dead, name)
			}
		}
	}
	refused(t, holding(Counting, Keys{}).Union(filter), ErrClosed)
	refused(t, holding(Counting, Keys{}).Union(nil), ErrClosed)
}

func TestFiles(t *testing.T) {
	f, path := holding(Blocked, span(0, 100)), filepath.Join(t.TempDir(), "größe.bloom")
	refused(t, failure(Load(path, nil)), fs.ErrNotExist)
	refused(t, f.Save(filepath.Join(path, "f")), fs.ErrNotExist)
	equal(t, f.Save(path+"\x00") != nil, true)
	ok(f.Save(path))
	equal(t, must(os.ReadFile(path)), fileOf(f))
	for _, open := range []func(string, []byte) (*Filter, error){Load, Map, MapUnverified} {
		equal(t, fileOf(must(open(path, nil))), fileOf(f))
		refused(t, failure(open(path, make([]byte, 16))), ErrWrongSecret)
		refused(t, failure(open(path, []byte{})), ErrInvalidArgument)
	}
	refused(t, failure(must(Map(path, nil)).InsertUint64(1)), ErrReadOnly)
}

type shortWriter struct{}

func (shortWriter) Write(piece []byte) (int, error) { return len(piece) - 1, nil }

func TestStreams(t *testing.T) {
	secret := []byte("sixteen  letters")
	large, keyed := must(New(1_000_000, 0.01)), must(Create(plan(Classic, 10), Hasher{}, secret))
	ok(large.InsertBatch(span(0, 1000)))
	var stream bytes.Buffer
	equal(t, must(large.WriteTo(&stream)), must(large.Info()).FileLen)
	must(keyed.WriteTo(&stream))
	equal(t, fileOf(must(Read(iotest.HalfReader(&stream), nil))), fileOf(large))
	equal(t, must(must(Read(&stream, secret)).Info()).HasSecret, true)
	equal(t, failure(Read(&stream, nil)), io.EOF)
	refused(t, failure(Read(iotest.ErrReader(fs.ErrPermission), nil)), fs.ErrPermission)
	refused(t, failure(keyed.WriteTo(shortWriter{})), io.ErrShortWrite)

	var sent, received struct{ Seen *Filter }
	sent.Seen = large
	ok(errors.Join(gob.NewEncoder(&stream).Encode(sent), gob.NewDecoder(&stream).Decode(&received)))
	refused(t, received.Seen.UnmarshalBinary(fileOf(keyed)), ErrSecretRequired)
	equal(t, found(received.Seen, span(0, 1000)), 1000)
}

func TestDamagedFilesAreRefused(t *testing.T) {
	file := fileOf(must(New(10, 0.01)))
	for place := 1; place < len(file); place++ {
		flipped := bytes.Clone(file)
		flipped[place] ^= 1 << (place % 8)
		for _, damaged := range [][]byte{flipped, file[:place]} {
			equal(t, errors.As(failure(FromBytes(damaged, nil)), new(Error)), true)
			equal(t, errors.As(failure(Read(bytes.NewReader(damaged), nil)), new(Error)), true)
		}
	}
}

func TestDigestsServeOnlyTheirHasher(t *testing.T) {
	f, other := holding(Counting, Keys{}), holding(Blocked, StringKeys([]string{"key"}))
	digest := must(other.DigestString("key"))
	ok(other.Close())
	equal(t, must(f.InsertDigest(digest)) && must(f.ContainsString("key")), true)
	equal(t, must(f.CountDigest(digest)), 1)
	equal(t, must(f.RemoveDigest(digest)) && !must(f.ContainsDigest(digest)), true)
	refused(t, failure(must(Create(plan(Classic, 10), Hasher{}, make([]byte, 16))).ContainsDigest(digest)), ErrMismatchSecret)
	refused(t, failure(f.ContainsDigest(Digest{})), ErrInvalidArgument)
}

func TestCombiningCountingAndSizing(t *testing.T) {
	first, second := holding(Counting, span(0, 2000)), holding(Counting, span(1000, 3000))
	equal(t, math.Abs(must(first.EstimatedUnion(second))-3000) < 150, true)
	equal(t, math.Abs(must(first.EstimatedIntersection(second))-1000) < 100, true)
	ok(first.Union(first))
	equal(t, must(first.CountUint64(7)) >= 2, true)
	classic := must(first.ToClassic())
	refused(t, classic.Union(second), ErrMismatchKind)
	ok(classic.Fold(0.05))
	equal(t, found(classic, span(0, 2000)), 2000)
	equal(t, must(classic.Info()).Geometry.Bytes() < must(plan(Classic, 2500).BytesAt(2500)), true)
	equal(t, must(plan(Classic, 100).RateAt(100)) <= 0.001, true)
	refused(t, failure(New(10, 0)), ErrInvalidRate)
	refused(t, failure(Sizing{Keys: 1}.Plan()), ErrInvalidSizing)
	prefixes := must(Create(plan(Classic, 10), Hasher{Prefix: 5}, nil))
	must(prefixes.InsertString("apple pie"))
	equal(t, must(prefixes.ContainsPrefix([]byte("apple"))) && !must(prefixes.ContainsPrefix([]byte("pears"))), true)
}

func TestGoroutinesLoseNoKey(t *testing.T) {
	growing, shared := holding(Scalable, Keys{}), must(CreateConcurrent(plan(Blocked, 5000), Hasher{}, nil))
	a, b := holding(Blocked, span(0, 100)), holding(Blocked, span(100, 200))
	singly := func(from uint64) func() {
		return func() {
			for key := from; key < from+2000; key++ {
				must(growing.InsertUint64(key))
				must(shared.InsertDigest(must(shared.DigestUint64(key))))
			}
		}
	}
	together(
		singly(0), singly(2000), times(10, runtime.GC),
		func() { ok(errors.Join(growing.InsertBatch(span(4000, 40_000)), shared.InsertBatch(span(4000, 5000)))) },
		times(20, func() { must(FromBytes(fileOf(growing), nil)) }),
		times(20, func() { ok(errors.Join(shared.Union(a), must(shared.Snapshot()).Close())) }),
		times(500, func() { ok(a.Union(b)) }), times(500, func() { ok(b.Union(a)) }),
	)
	equal(t, found(growing, span(0, 40_000)), 40_000)
	equal(t, fileOf(must(shared.Snapshot())), fileOf(holding(Blocked, span(0, 5000))))
	equal(t, must(shared.ContainsBatch(nil, span(-1, 1))), []bool{false, true})
	refused(t, failure(CreateConcurrent(plan(Counting, 10), Hasher{}, nil)), ErrUnsupported)
}

func TestClosingWaitsForRunningCalls(t *testing.T) {
	type closable interface {
		io.Closer
		InsertBatch(Keys) error
	}
	for _, f := range []closable{must(New(1e7, 0.01)), must(CreateConcurrent(plan(Blocked, 1e7), Hasher{}, nil))} {
		keys, running := span(0, 50_000), make(chan bool, 1)
		insert := func() {
			for f.InsertBatch(keys) == nil {
				select {
				case running <- true:
				default:
				}
			}
		}
		together(insert, insert, func() {
			<-running
			ok(f.Close())
		})
		refused(t, f.InsertBatch(keys), ErrClosed)
	}
}

func TestSingleCallsAllocateNothing(t *testing.T) {
	f, shared := holding(Blocked, Keys{}), must(CreateConcurrent(plan(Blocked, 10), Hasher{}, nil))
	equal(t, testing.AllocsPerRun(10, func() {
		var onStack [16]byte
		must(f.Insert(onStack[:]))
		must(f.ContainsString("key"))
		must(f.ContainsUint64(7))
		must(shared.Insert(onStack[:]))
	}), 0)
}
