import bloomwire.BloomwireException.Code;
import bloomwire.Builder;
import bloomwire.Filter;
import bloomwire.Hasher;
import bloomwire.KeyType;
import bloomwire.Kind;
import bloomwire.Tuple;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.List;
import java.util.UUID;

/** An integer, a UUID or an address is the same key as its text, or an error. */
final class SpellingTests {
  private static final UUID ID = UUID.fromString("550e8400-e29b-41d4-a716-446655440000");
  private static final List<String> TEXTS = List.of(ID.toString(), "192.0.2.7", "2001:db8::1");

  private SpellingTests() {}

  static void testIntegersAreFoundByTheirText() {
    for (Kind kind : Kind.values()) {
      try (Filter filter = FilterTests.holding(kind, -50, 50)) {
        Tests.check(filter.mightContain("42") && filter.mightContain("-42"));
        Tests.equal(new boolean[] {true, true, false}, filter.mightContainBatch(List.of(42L, -42, 4200)));
      }
    }
    try (Filter filter = FilterTests.holding(Kind.CLASSIC, Hasher.DEFAULT.withKeyType(KeyType.INT), new long[] {42})) {
      Tests.check(filter.mightContain("042"));
    }
  }

  static void testUuidsAndAddressesAreTheirText() throws IOException {
    InetAddress four = InetAddress.getByName("::ffff:192.0.2.7");
    List<Object> values = List.of(ID, four, InetAddress.getByName("2001:db8::1"));
    try (Filter filter = FilterTests.holding(Kind.COUNTING, 0, 0); Builder builder = new Builder(1e-6)) {
      filter.putBatch(TEXTS);
      Tests.equal(3, Tests.trues(filter.mightContainBatch(values)));
      Tests.check(filter.mightContain(ID) && filter.mightContainDigest(filter.digest(four)) && filter.count(ID) == 1);
      Tests.check(filter.remove(ID) && filter.remove(four) && filter.put(ID) && filter.put(four));
      Tests.equal(3, Tests.trues(builder.putBatch(values).build().mightContainBatch(TEXTS)));
      Tests.check(Tests.raises(RuntimeException.class, () -> builder.excludeBatch(List.of("a", ID))).getMessage().contains(ID.toString()));
    }
  }

  static void testATupleIsOneKey() {
    List<Tuple> rows = List.of(Tuple.of("Acme", 42), Tuple.of("alone"));
    for (Hasher hasher : List.of(Hasher.DEFAULT, Hasher.DEFAULT.withIgnoreCase(true))) {
      try (Filter counting = Filter.create(FilterTests.plan(Kind.COUNTING, 100), hasher); Builder builder = new Builder(1e-6, hasher, null)) {
        counting.putBatch(rows);
        for (Filter filter : List.of(counting, builder.putBatch(rows).build())) {
          Tests.check(filter.mightContain(Tuple.of("Acme", "42")) && filter.mightContain("alone"));
          List<Tuple> asked = List.of(Tuple.of("ACME", 42L), Tuple.of("Acme4", 2), Tuple.of(42, "Acme"));
          Tests.equal(new boolean[] {hasher.ignoreCase(), false, false}, filter.mightContainBatch(asked));
        }
        Tests.check(!counting.put(rows.get(0)) && counting.remove(rows.get(0)) && counting.count(rows.get(0)) == 1);
        Tests.check(Tests.raises(RuntimeException.class, () -> builder.excludeBatch(rows)).getMessage().endsWith("[Acme, 42]"));
        Tests.raises(IllegalArgumentException.class, () -> counting.putBatch(List.of(rows.get(0), 7)));
        Tests.raises(IllegalArgumentException.class, () -> counting.put(Tuple.of("a", 1.5)));
      }
    }
  }

  static void testOneEntryOfABlocklistCoversManyKeys() throws IOException {
    InetAddress inside = InetAddress.getByName("192.0.2.7");
    try (Filter addresses = Filter.create(FilterTests.plan(Kind.ELASTIC, 1), Hasher.DEFAULT.withKeyType(KeyType.IP));
        Builder builder = new Builder(1e-6, Hasher.DEFAULT.withKeyType(KeyType.DOMAIN), null);
        Filter names = builder.putBatch(List.of("||ads.example^", "@@ok.ads.example")).build()) {
      addresses.putBatch(List.of("192.0.2.0/24", InetAddress.getByName("58.58.97.98"), InetAddress.getByName("2001:db8::1")));
      Tests.check(addresses.mightContain(inside) && addresses.mightContain("2001:DB8::1") && !addresses.mightContain("0::ab"));
      Tests.check(names.mightContain("EU.ads.example.") && !names.mightContain("ok.ads.example"));
      Tests.refused(Code.SPELLING, () -> names.mightContain(inside));
    }
  }

  static void testWhatCouldOnlyBeAbsentIsAnError() throws IOException {
    InetAddress zoned = Inet6Address.getByAddress(null, new byte[16], 3);
    try (Filter plain = FilterTests.holding(Kind.CLASSIC, 0, 0);
        Filter verbatim = Filter.create(plain.geometry(), Hasher.DEFAULT.withVerbatim(true));
        Filter folding = Filter.create(FilterTests.plan(Kind.TIMED, 10), Hasher.DEFAULT.withIgnoreCase(true))) {
      Tests.raises(IllegalArgumentException.class, () -> verbatim.mightContain(ID));
      Tests.raises(IllegalArgumentException.class, () -> plain.mightContain(zoned));
      Tests.raises(IllegalArgumentException.class, () -> plain.putBatch(List.of(1.0)));
      Tests.raises(IllegalArgumentException.class, () -> plain.putBatch(List.of(1, "a")));
      Tests.refused(Code.INTEGER_AS_TEXT, () -> folding.mightContain(ID));
      Tests.refused(Code.INTEGER_AS_TEXT, () -> folding.mightContainAt(42, 0));
    }
  }
}
