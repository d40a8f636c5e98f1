package bloomwire

import (
	"errors"
	"io/fs"
	"net"
	"net/netip"
	"strings"
	"testing"
	"time"
)

func TestAnElasticFilterGrowsMergesAndFolds(t *testing.T) {
	whole, few, many := must(NewElastic(0.01)), must(NewElastic(0.01)), must(NewElastic(0.01))
	ok(errors.Join(whole.InsertBatch(span(0, 50_000)), few.InsertBatch(span(0, 10)), many.InsertBatch(span(10, 50_000)), few.Union(many)))
	equal(t, fileOf(few), fileOf(whole))
	refused(t, failure(whole.RemoveUint64(1)), ErrNotRemovable)
	ok(whole.Fold(0.01))
	equal(t, len(fileOf(whole)) < 50_000*12/8 && found(whole, span(0, 50_000)) == 50_000, true)

	counted := must(Create(must(Sizing{Rate: 1e-6, MaxKeys: 100, Removable: true}.Plan()), Hasher{}, nil))
	ok(errors.Join(counted.InsertBatch(span(0, 100)), counted.InsertBatch(span(0, 1))))
	refused(t, failure(counted.InsertUint64(100)), ErrFull)
	equal(t, must(counted.RemoveUint64(0)) && must(counted.CountUint64(0)) == 1, true)
}

func TestAClock(t *testing.T) {
	f := holding(Timed, Keys{})
	refused(t, failure(f.Clock()), ErrNoClock)
	ok(f.StartClock(100, 1000))
	equal(t, must(f.InsertUint64(7)) && must(f.Advance(1100)) && !must(f.Advance(1050)), true)
	equal(t, must(f.Clock()), Clock{Duration: 100, Now: 1100})
	equal(t, must(f.ContainsUint64At(7, 1100)) && !must(f.ContainsUint64At(7, 1300)), true)
}

func TestAWallClockRunsByItself(t *testing.T) {
	recent, stored := holding(Timed, Keys{}), holding(Timed, Keys{})
	refused(t, recent.StartWallClock(-time.Second), ErrInvalidClock)
	ok(recent.StartWallClock(10*time.Minute - 1))
	equal(t, must(recent.Clock()).Duration == 600_000 && must(recent.Clock()).Unit == ClockMillis, true)

	ok(stored.StartClock(600, uint64(time.Now().Unix()-3600)))
	equal(t, must(stored.InsertString("old")) && must(stored.ContainsString("old")), true)
	ok(stored.SetClockUnit(ClockSeconds))
	equal(t, !must(stored.ContainsString("old")) && must(stored.InsertString("new")) && must(stored.ContainsString("new")), true)
	refused(t, failure(stored.Advance(1)), ErrClockBehind)
}

func TestAValueAndItsTextAreOneKey(t *testing.T) {
	type uuid [16]byte
	id, four, six := uuid{0: 0xab, 15: 1}, netip.MustParseAddr("192.0.2.7"), netip.MustParseAddr("2001:db8::1")
	texts := StringKeys([]string{"42", "AB000000-0000-0000-0000-000000000001", four.String(), six.String()})
	for _, kind := range Kinds() {
		f := holding(kind, texts)
		equal(t, must(f.ContainsUint64(42)) && must(f.ContainsUUID(id)) && must(f.ContainsAddr(six)), true)
		equal(t, must(f.Contains(net.ParseIP("192.0.2.7"))) && must(f.ContainsDigest(must(f.DigestAddr(four)))), true)
		equal(t, found(f, UUIDKeys([]uuid{id, {}}))+found(f, AddrKeys([]netip.Addr{six, four, four.Next()})), 3)
	}
	f, shared := holding(Counting, Keys{}), must(CreateConcurrent(plan(Blocked, 10), Hasher{}, nil))
	equal(t, must(f.InsertUUID(id)) && must(f.InsertAddr(four)) && found(f, texts) == 2, true)
	equal(t, must(f.CountUUID(id))+must(f.CountAddr(four)) == 2 && must(f.RemoveUUID(id)) && must(f.RemoveAddr(four)), true)
	equal(t, must(shared.InsertUUID(id)) && must(shared.InsertAddr(four)) && must(shared.ContainsUUID(id)) && must(shared.ContainsAddr(four)), true)
	equal(t, must(hashedBy(Hasher{KeyType: KeyTypeInt}, Classic, span(0, 100)).ContainsString("42")), true)

	refused(t, failure(f.ContainsAddr(six.WithZone("eth0"))), ErrInvalidArgument)
	refused(t, f.InsertBatch(AddrKeys([]netip.Addr{{}, four})), ErrInvalidArgument)
	refused(t, failure(hashedBy(Hasher{Verbatim: true}, Classic, texts).ContainsUUID(id)), ErrInvalidArgument)
	refused(t, failure(hashedBy(Hasher{IgnoreCase: true}, Classic, texts).ContainsAddr(four)), ErrIntegerAsText)
	refused(t, failure(hashedBy(Hasher{IgnoreCase: true}, Timed, texts).ContainsUint64At(42, 0)), ErrIntegerAsText)
}

func TestATupleIsOneKey(t *testing.T) {
	type tenant string
	rows := TupleKeys(StringKeys([]string{"Acme", "b"}), IntegerKeys([]int64{42, -7}))
	for _, hasher := range []Hasher{{}, {IgnoreCase: true}} {
		for _, kind := range Kinds() {
			f := hashedBy(hasher, kind, rows)
			has := func(parts ...any) bool { return must(f.ContainsDigest(must(f.DigestTuple(parts...)))) }
			equal(t, has(tenant("Acme"), uint8(42)) && has([]byte("b"), "-7") && !has("Acme4", 2) && !has(42, "Acme"), true)
			equal(t, has("ACME", 42), hasher.IgnoreCase)
		}
	}
	shared, addr := must(CreateConcurrent(plan(Blocked, 10), Hasher{}, nil)), netip.MustParseAddr("192.0.2.7")
	equal(t, must(shared.DigestTuple(addr, [16]byte{})), must(shared.DigestTuple("192.0.2.7", "00000000-0000-0000-0000-000000000000")))
	equal(t, must(shared.DigestTuple("alone")), must(shared.DigestString("alone")))
	for _, parts := range [][]any{{}, {"a", nil}, {1.5}} {
		refused(t, failure(shared.DigestTuple(parts...)), ErrInvalidArgument)
	}
	refused(t, shared.InsertBatch(TupleKeys(span(0, 1), span(0, 2))), ErrInvalidArgument)
	ok(shared.InsertBatch(TupleKeys(Keys{}, Keys{})))
}

func TestOneEntryOfABlocklistCoversManyKeys(t *testing.T) {
	block, inside := netip.MustParsePrefix("192.0.2.0/24"), netip.MustParseAddr("192.0.2.7")
	for _, kind := range []Kind{Blocked, Elastic, Static} {
		names := hashedBy(Hasher{KeyType: KeyTypeDomain}, kind, StringKeys([]string{"||ads.example^", "@@ok.ads.example"}))
		equal(t, must(names.ContainsString("EU.ads.example.")) && !must(names.ContainsString("ok.ads.example")), true)
		refused(t, failure(names.ContainsAddr(inside)), ErrSpelling)
		addrs := hashedBy(Hasher{KeyType: KeyTypeIP}, kind, BlockKeys([]netip.Prefix{block}))
		equal(t, must(addrs.ContainsAddr(inside)) && found(addrs, AddrKeys([]netip.Addr{inside, netip.IPv6Loopback()})) == 1, true)
	}
	f := hashedBy(Hasher{KeyType: KeyTypeIP}, Classic, AddrKeys([]netip.Addr{netip.AddrFrom4([4]byte([]byte("::ab")))}))
	equal(t, must(f.InsertBlock(block)) && must(f.ContainsString("192.0.2.7")) && !must(f.ContainsString("0::ab")), true)
	refused(t, failure(holding(Classic, Keys{}).InsertBlock(block)), ErrInvalidArgument)
}

func TestReportingStopsBeforeNewKeysAreCalledRepeats(t *testing.T) {
	seen := holding(Blocked, Keys{})
	refused(t, failure(seen.InsertBatchReporting(nil, span(0, 50_000))), ErrOverfull)
	equal(t, must(seen.EstimatedRate()) < 0.002, true)
	shared := must(CreateConcurrent(plan(Blocked, 5000), Hasher{}, nil))
	equal(t, must(shared.InsertBatchReporting(nil, StringKeys([]string{"a", "a"}))), []bool{true, false})
	refused(t, failure(shared.InsertBatchReporting(nil, span(0, 50_000))), ErrOverfull)
}

func TestAGuardSkipsOnlyWhatIsAbsent(t *testing.T) {
	f := holding(Classic, span(0, 3))
	guard := NewGuard(f.ContainsUint64)
	lookup := func(key uint64) (bool, error) {
		if key == 2 {
			return false, fs.ErrPermission
		}
		return key != 1, nil
	}
	equal(t, []bool{must(guard.Get(0, lookup)), must(guard.Get(1, lookup)), must(guard.Get(9, lookup))}, []bool{true, false, false})
	refused(t, failure(guard.Get(2, lookup)), fs.ErrPermission)
	equal(t, guard.Counts(), GuardCounts{Skipped: 1, Found: 1, FalsePositives: 1})
	ok(f.Close())
	equal(t, must(guard.Get(9, lookup)), true)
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

	next := must(f.Amend())
	ok(errors.Join(next.InsertBatch(span(-10, 100_000)), next.ExcludeBatch(span(-100_000, -10))))
	amended := must(next.Build())
	equal(t, found(amended, span(-100_000, 0)) == 10 && must(amended.Amendment()).Changes == 10 && must(f.Amendment()) == nil, true)

	for _, keys := range []Keys{StringKeys([]string{"x", "ab"}), FixedKeys([]byte("xyab"), 2), OffsetKeys([]byte("xab"), []int32{0, 1, 3})} {
		refused(t, plain.ExcludeBatch(keys), ErrConflict)
		equal(t, strings.HasSuffix(plain.ExcludeBatch(keys).Error(), `: "ab"`), true)
	}
	equal(t, strings.HasSuffix(plain.ExcludeBatch(IntegerKeys([]int64{-1, 17})).Error(), ": 17"), true)
}
