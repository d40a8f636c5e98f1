package bloomwire

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"os"
	"testing"
)

type hexBytes []byte

func (b *hexBytes) UnmarshalText(text []byte) (err error) {
	*b, err = hex.AppendDecode([]byte{}, text)
	return err
}

type step struct {
	Op            string
	Int           string
	Bytes         hexBytes
	Result        any
	Status        string
	Duration, Now uint64 `json:",string"`
	Digest        uint64 `json:",string"`
}

func (s step) integer() uint64 {
	number, _ := new(big.Int).SetString(s.Int, 10)
	if number.Sign() < 0 {
		return uint64(number.Int64())
	}
	return number.Uint64()
}

func (s step) batch() Keys {
	if s.Int != "" {
		return IntegerKeys([]uint64{s.integer()})
	}
	return SliceKeys([][]byte{s.Bytes})
}

func call[T any](s step, ofInteger func(uint64) (T, error), ofBytes func([]byte) (T, error)) (T, error) {
	if s.Int != "" {
		return ofInteger(s.integer())
	}
	return ofBytes(s.Bytes)
}

func (s step) expect(t *testing.T) func(bool, error) {
	return func(answer bool, err error) {
		t.Helper()
		if refusal := Error(0); errors.As(err, &refusal) && refusal.Name() == s.Status {
			return
		}
		equal(t, err, nil)
		equal[any](t, answer, s.Result)
	}
}

func only(answers []bool, err error) (bool, error) { return answers[0], err }

type vector struct {
	Name     string
	Geometry struct {
		Kind                string
		Cells, Capacity     uint64 `json:",string"`
		Hashes, Generations uint32
		Rate                float64
	}
	Hasher struct {
		Hash       string
		Seed       uint64 `json:",string"`
		Secret     hexBytes
		IgnoreCase bool `json:"ignore_case"`
		Unicode    string
		Verbatim   bool
		Prefix     uint16
		KeyLength  uint16 `json:"key_length"`
		KeyType    string `json:"key_type"`
	}
	Metadata, File, Old   hexBytes
	Bare, Received, Union hexBytes
	Operations, Probes    []step
	Keys, Never           []step
	KeyRange              [2]json.Number `json:"key_range"`
	NeverRange            [2]json.Number `json:"never_range"`
}

type vectors struct {
	Filters, Static, Amended, Bare []vector
	Combinations                   []struct {
		First, Second, Union, Intersection hexBytes
		FoldedPayload                      hexBytes `json:"folded_payload"`
	}
}

func golden(t *testing.T) (all vectors) {
	ok(json.Unmarshal(must(os.ReadFile("../../tests/vectors/filters.json")), &all))
	equal(t, len(all.Filters) > 50 && len(all.Static) > 0 && len(all.Combinations) > 0, true)
	return all
}

func named[T interface {
	~uint32
	fmt.Stringer
}](name string) T {
	for _, code := range every[T]() {
		if code.String() == name {
			return code
		}
	}
	return 0
}

func (v vector) hasher() Hasher {
	h := v.Hasher
	return Hasher{
		Hash: named[HashFunction](h.Hash), Seed: h.Seed, IgnoreCase: h.IgnoreCase,
		Prefix: h.Prefix, KeyLength: h.KeyLength, KeyType: named[KeyType](h.KeyType),
		Unicode: map[string]Unicode{"nfc": NFC, "caseless": Caseless}[h.Unicode], Verbatim: h.Verbatim,
	}
}

func (v vector) empty() *Filter {
	g := v.Geometry
	f := must(Create(Geometry{named[Kind](g.Kind), g.Cells, g.Hashes, g.Generations, g.Capacity, g.Rate}, v.hasher(), v.Hasher.Secret))
	ok(f.SetMetadata(v.Metadata))
	return f
}

func TestOperationsGiveTheFile(t *testing.T) {
	for _, v := range golden(t).Filters {
		t.Run(v.Name, func(t *testing.T) {
			single, batched := v.empty(), v.empty()
			for _, s := range v.Operations {
				if s.Op == "insert" {
					s.expect(t)(call(s, single.InsertUint64, single.Insert))
					s.expect(t)(only(batched.InsertBatchReporting(nil, s.batch())))
					continue
				}
				for _, f := range []*Filter{single, batched} {
					switch s.Op {
					case "turn":
						ok(f.Turn())
					case "start_clock":
						ok(f.StartClock(s.Duration, s.Now))
					case "advance":
						s.expect(t)(f.Advance(s.Now))
					case "remove":
						s.expect(t)(call(s, f.RemoveUint64, f.Remove))
					default:
						t.Fatal("unknown operation", s.Op)
					}
				}
			}
			equal(t, fileOf(single), v.File)
			equal(t, fileOf(batched), v.File)
		})
	}
}

func TestBuildingGivesTheFile(t *testing.T) {
	give := func(call func(Keys) error, keys []step, bounds [2]json.Number) {
		for _, s := range keys {
			ok(call(s.batch()))
		}
		ok(call(span(must(bounds[0].Int64()), must(bounds[1].Int64()))))
	}
	for _, v := range append(golden(t).Static, golden(t).Amended...) {
		b := must(NewBuilder(v.Geometry.Rate, v.hasher(), v.Hasher.Secret))
		if v.Old != nil {
			b = must(must(FromBytes(v.Old, v.Hasher.Secret)).Amend())
		}
		give(b.InsertBatch, v.Keys, v.KeyRange)
		give(b.ExcludeBatch, v.Never, v.NeverRange)
		f := must(b.Build())
		ok(f.SetMetadata(v.Metadata))
		equal(t, fileOf(f), v.File)
	}
}

func TestProbes(t *testing.T) {
	all := golden(t)
	for _, v := range append(all.Filters, all.Static...) {
		t.Run(v.Name, func(t *testing.T) {
			f := must(FromBytes(v.File, v.Hasher.Secret))
			equal(t, must(f.Info()).Hasher, v.hasher())
			equal(t, string(must(f.Info()).Metadata), string(v.Metadata))
			for _, s := range v.Probes {
				s.expect(t)(call(s, f.ContainsUint64, f.Contains))
				s.expect(t)(only(f.ContainsBatch(nil, s.batch())))
				if s.Result != "error" {
					digest := must(call(s, f.DigestUint64, f.Digest))
					equal(t, uint64(digest.value), s.Digest)
					s.expect(t)(f.ContainsDigest(digest))
				}
			}
		})
	}
}

func TestCombinations(t *testing.T) {
	for _, v := range golden(t).Combinations {
		first, second := must(FromBytes(v.First, nil)), must(FromBytes(v.Second, nil))
		either, both := must(first.Copy()), must(first.Copy())
		ok(errors.Join(either.Union(second), both.Intersect(second), first.FoldTo(uint64(len(v.FoldedPayload)))))
		equal(t, fileOf(either), v.Union)
		equal(t, fileOf(both), v.Intersection)
		file := fileOf(first)
		equal(t, file[len(file)-len(v.FoldedPayload):], v.FoldedPayload)
	}
}

func TestBarePayloads(t *testing.T) {
	cases := golden(t).Bare
	equal(t, len(cases) > 0, true)
	for _, v := range cases {
		f := v.empty()
		for _, s := range v.Keys {
			ok(f.InsertBatch(s.batch()))
		}
		equal(t, must(f.Bare()), v.Bare)
		ok(f.UnionBare(v.Received))
		equal(t, must(f.Bare()), v.Union)
		ok(f.ReadBare(v.Received))
		equal(t, must(f.Bare()), v.Received)
		refused(t, f.UnionBare(v.Received[1:]), ErrMismatchSize)
	}
	equal(t, len(must(must(Create(must(Sizing{Keys: 4, Bytes: 13}.PlanBare()), Hasher{}, nil)).Bare())), 13)
	refused(t, failure(holding(Blocked, Keys{}).Bare()), ErrUnsupported)
}

func TestASignedFileNeedsItsKey(t *testing.T) {
	const folder = "../../tests/interop/signed/"
	read := func(name string) []byte { return must(os.ReadFile(folder + name)) }
	f, serial, err := LoadSigned(folder+"list.bloom", read("public.pem"), nil)
	ok(err)
	equal(t, must(f.ContainsUint64(1042)), true)
	equal(t, []uint64{serial, must(VerifySignature(read("list.bloom"), read("public.pem"))), must(PeekSerial(read("list.bloom")))}, []uint64{7, 7, 7})
	_, _, err = LoadSigned(folder+"list.bloom", read("other.pem"), nil)
	refused(t, err, ErrBadSignature)
	_, _, err = LoadSigned(folder+"list.bloom", nil, nil)
	refused(t, err, ErrInvalidPublicKey)
	refused(t, failure(VerifySignature(fileOf(f), read("public.pem"))), ErrUnsigned)
}
