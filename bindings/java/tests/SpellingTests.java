import bloomwire.BloomwireException.Code;
import bloomwire.Builder;
import bloomwire.Filter;
import bloomwire.Hasher;
import bloomwire.KeyType;
import bloomwire.Kind;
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
