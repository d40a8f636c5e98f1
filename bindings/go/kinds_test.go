package bloomwire

import (
	"errors"
	"io/fs"
	"strings"
	"testing"
)

func TestAClock(t *testing.T) {
	f := holding(Timed, Keys{})
	refused(t, failure(f.Clock()), ErrNoClock)
	ok(f.StartClock(100, 1000))
	equal(t, must(f.InsertUint64(7)) && must(f.Advance(1100)) && !must(f.Advance(0)), true)
	equal(t, must(f.Clock()), Clock{Duration: 100, Now: 1100})
	equal(t, must(f.ContainsUint64At(7, 1100)) && !must(f.ContainsUint64At(7, 1300)), true)
}

func TestAFullCuckooFilterSaysSoAndLosesNothing(t *testing.T) {
	f := holding(Cuckoo, span(0, 5000))
	refused(t, f.InsertBatch(span(5000, 10_000)), ErrFull)
	equal(t, found(f, span(0, 5000)), 5000)
	equal(t, must(f.RemoveUint64(7)) && must(f.CountUint64(7)) == 0, true)
}

func TestKeysThatAHashOrARuleCannotTake(t *testing.T) {
	refused(t, failure(must(Create(plan(Classic, 10), Hasher{Hash: Mix64}, nil)).ContainsString("short")), ErrKeyLength)
	f := must(Create(plan(Classic, 10), Hasher{Unicode: Caseless}, nil))
	refused(t, failure(f.ContainsString("\xff")), ErrInvalidText)
	refused(t, failure(f.InsertUint64(7)), ErrIntegerAsText)
	refused(t, f.InsertBatch(span(0, 1)), ErrIntegerAsText)
	ok(errors.Join(f.InsertBatch(Keys{}), f.InsertBatch(StringKeys([]string{"Größe"}))))
	equal(t, must(f.ContainsString("GRO\u0308SSE")), true)
}

func TestABuilder(t *testing.T) {
	plain, spilling := must(NewBuilder(0.01, Hasher{}, nil)), must(NewBuilder(0.01, Hasher{}, nil))
	refused(t, plain.SpillTo(t.TempDir()+"/missing", 1), fs.ErrNotExist)
	ok(errors.Join(spilling.SetThreads(1), spilling.SpillTo(t.TempDir(), 1), spilling.InsertBatch(span(0, 10))))
	for _, b := range []*Builder{plain, spilling} {
		ok(errors.Join(b.InsertBatch(span(0, 100_000)), b.InsertBatch(StringKeys([]string{"ab"})), b.ExcludeBatch(span(-100_000, 0))))
	}
	f := must(plain.Build())
	equal(t, fileOf(must(spilling.Build())), fileOf(f))
	equal(t, must(f.IsExact()) && found(f, span(0, 100_000)) == 100_000 && found(f, span(-100_000, 0)) == 0, true)
	refused(t, failure(f.InsertUint64(1)), ErrImmutable)

	for _, keys := range []Keys{StringKeys([]string{"x", "ab"}), FixedKeys([]byte("xyab"), 2), OffsetKeys([]byte("xab"), []int32{0, 1, 3})} {
		refused(t, plain.ExcludeBatch(keys), ErrConflict)
		equal(t, strings.HasSuffix(plain.ExcludeBatch(keys).Error(), `: "ab"`), true)
	}
	equal(t, strings.HasSuffix(plain.ExcludeBatch(IntegerKeys([]int64{-1, 17})).Error(), ": 17"), true)
}
