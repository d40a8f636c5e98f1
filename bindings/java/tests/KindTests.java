import bloomwire.BloomwireException;
import bloomwire.BloomwireException.Code;
import bloomwire.Builder;
import bloomwire.ClockUnit;
import bloomwire.Concurrent;
import bloomwire.Filter;
import bloomwire.HashFunction;
import bloomwire.Hasher;
import bloomwire.Kind;
import bloomwire.Sizing;
import bloomwire.Unicode;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** What the elastic, timed, cuckoo and static kinds, mix64 and the Unicode rules add. */
final class KindTests {
  private KindTests() {}

  static void testAnElasticFilterGrowsMergesAndFolds() {
    long[] keys = FilterTests.range(0, 50_000);
    try (Filter whole = Filter.elastic(0.01); Filter few = whole.copy(); Filter many = whole.copy()) {
      whole.putBatch(keys);
      few.putBatch(FilterTests.range(0, 10));
      many.putBatch(FilterTests.range(10, 50_000));
      few.union(many);
      Tests.equal(whole.toBytes(), few.toBytes());
      Tests.refused(Code.NOT_REMOVABLE, () -> whole.remove(1));
      whole.fold(0.01);
      Tests.check(whole.fileLen() < keys.length * 12 / 8 && Tests.trues(whole.mightContainBatch(keys)) == keys.length);
    }
    try (Filter counted = Filter.create(new Sizing().rate(1e-6).maxKeys(100).removable(true).plan())) {
      counted.putBatch(FilterTests.range(0, 100));
      Tests.refused(Code.FULL, () -> counted.put(100));
      Tests.check(!counted.put(0) && counted.remove(0) && counted.count(0) == 1);
    }
  }

  static void testAClock() {
    try (Filter filter = Filter.create(FilterTests.plan(Kind.TIMED, 100))) {
      Tests.refused(Code.NO_CLOCK, filter::clock);
      filter.startClock(100, 1000);
      Tests.check(filter.put(7) && filter.advance(1100) && !filter.advance(1050));
      Tests.check(filter.clock().duration() == 100 && filter.clock().now() == 1100);
      Tests.check(filter.mightContainAt(7, 1100) && !filter.mightContainAt(7, 1300));
      Tests.raises(IllegalArgumentException.class, () -> filter.advance(-1));
    }
  }

  static void testAWallClockRunsByItself() {
    try (Filter recent = Filter.create(FilterTests.plan(Kind.TIMED, 100)); Filter stored = recent.copy()) {
      recent.startWallClock(Duration.ofMinutes(10).minusNanos(1));
      Tests.check(recent.clock().duration() == 600_000 && recent.clock().unit() == ClockUnit.MILLIS);
      stored.startClock(600, System.currentTimeMillis() / 1000 - 3600);
      Tests.check(stored.put("old") && stored.mightContain("old"));
      stored.setClockUnit(ClockUnit.SECONDS);
      Tests.check(!stored.mightContain("old") && stored.put("new") && stored.mightContain("new"));
      Tests.refused(Code.CLOCK_BEHIND, () -> stored.advance(1));
    }
  }

  static void testReportingStopsBeforeNewKeysAreCalledRepeats() {
    try (Filter seen = Filter.create(1000, 0.001); Concurrent shared = Concurrent.create(1000, 0.001)) {
      Tests.equal(new boolean[] {true, false}, shared.putBatchReporting(List.of("a", "a")));
      Tests.refused(Code.OVERFULL, () -> shared.putBatchReporting(FilterTests.range(0, 10_000)));
      Tests.refused(Code.OVERFULL, () -> seen.putBatchReporting(FilterTests.range(0, 10_000)));
      Tests.check(seen.estimatedRate() < 0.002);
    }
  }

  static void testAFullCuckooFilterSaysSoAndLosesNothing() {
    try (Filter filter = FilterTests.holding(Kind.CUCKOO, 0, 5000)) {
      Tests.refused(Code.FULL, () -> filter.putBatch(FilterTests.range(5000, 10_000)));
      Tests.equal(5000, Tests.trues(filter.mightContainBatch(FilterTests.range(0, 5000))));
      Tests.check(filter.count(7) == 1 && filter.remove(7) && !filter.mightContain(7));
    }
  }

  static void testKeysThatAHashOrARuleCannotTake() {
    try (Filter mixed = Filter.create(FilterTests.plan(Kind.CLASSIC, 10), Hasher.DEFAULT.withHash(HashFunction.MIX64));
        Filter text = Filter.create(mixed.geometry(), Hasher.DEFAULT.withUnicode(Unicode.CASELESS))) {
      Tests.refused(Code.KEY_LENGTH, () -> mixed.mightContain("short"));
      Tests.refused(Code.INVALID_TEXT, () -> text.mightContain(new byte[] {-1}));
      Tests.refused(Code.INTEGER_AS_TEXT, () -> text.put(7));
      Tests.refused(Code.INTEGER_AS_TEXT, () -> text.putBatch(new long[] {7}));
      Tests.check(text.put("Größe") && text.mightContain("GRO\u0308SSE"));
    }
  }

  static void testABuilder() throws IOException {
    long[] keys = FilterTests.range(0, 100_000);
    long[] never = FilterTests.range(100_000, 200_000);
    Path folder = Path.of(System.getProperty("java.io.tmpdir"));
    Builder closed = new Builder(0.01).setThreads(1).spillTo(folder, 1).putBatch(keys).putBatch(keys).excludeBatch(never);
    try (Builder builder = new Builder(0.01); Filter filter = builder.putBatch(keys).excludeBatch(never).build()) {
      Tests.check(filter.isExact() && Tests.trues(filter.mightContainBatch(keys)) == keys.length);
      Tests.equal(0, Tests.trues(filter.mightContainBatch(never)));
      Tests.equal(filter.toBytes(), closed.build().toBytes());
      Filter next = Builder.amending(filter).putBatch(FilterTests.range(0, 100_010)).excludeBatch(FilterTests.range(100_010, 200_000)).build();
      Tests.check(Tests.trues(next.mightContainBatch(never)) == 10 && next.amendment().orElseThrow().changes() == 10 && filter.amendment().isEmpty());
      Tests.refused(Code.IMMUTABLE, () -> filter.put(1));
      Tests.check(Tests.raises(BloomwireException.class, () -> builder.excludeBatch(new long[] {-1, 17})).getMessage().endsWith(": 17"));
      Tests.raises(NoSuchFileException.class, () -> builder.spillTo(folder.resolve("no/such/folder"), 1));
    }
    closed.close();
    Tests.raises(IllegalStateException.class, closed::build);
    Tests.raises(IllegalStateException.class, () -> closed.excludeBatch(List.of("a")));
  }
}
