import bloomwire.Ability;
import bloomwire.BloomwireException;
import bloomwire.BloomwireException.Code;
import bloomwire.Builder;
import bloomwire.Filter;
import bloomwire.Geometry;
import bloomwire.HashFunction;
import bloomwire.Hasher;
import bloomwire.KeyType;
import bloomwire.Kind;
import bloomwire.Sizing;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;

final class FilterTests {
  private FilterTests() {}

  static Geometry plan(Kind kind, long keys) {
    return new Sizing().kind(kind).keys(keys).rate(0.001).plan();
  }

  static long[] range(long start, long end) {
    return LongStream.range(start, end).toArray();
  }

  static Filter holding(Kind kind, long start, long end) {
    return holding(kind, Hasher.DEFAULT, range(start, end));
  }

  /** The filter of some keys, which is built if its kind takes no puts. */
  static Filter holding(Kind kind, Hasher hasher, long[] keys) {
    if (!kind.supports(Ability.INSERT)) {
      try (Builder builder = new Builder(0.001, hasher, null)) {
        return builder.putBatch(keys).build();
      }
    }
    Filter filter = Filter.create(plan(kind, 5000), hasher);
    filter.putBatch(keys);
    return filter;
  }

  static void testEveryKeyIsFoundAndTheRateHolds() {
    for (Kind kind : Kind.values()) {
      for (HashFunction hash : HashFunction.values()) {
        try (Filter made = holding(kind, Hasher.DEFAULT.withHash(hash), range(0, 5000));
            Filter filter = Filter.fromBytes(made.toBytes())) {
          Tests.equal(5000, Tests.trues(filter.mightContainBatch(range(0, 5000))));
          Tests.check(Tests.trues(filter.mightContainBatch(range(5000, 205_000))) < 280);
          Tests.check(Math.abs(filter.estimatedKeys() - 5000) < 250);
          Tests.check(filter.estimatedRate() > 0 && filter.estimatedRate() < 0.0013 && !filter.isOverfull());
          if (kind.supports(Ability.INSERT)) {
            filter.clear();
            Tests.check(!filter.mightContain(7));
          }
        }
      }
    }
  }

  static void testEveryFormOfAKeyIsOneKey() {
    try (Filter filter = Filter.create(100, 1e-9)) {
      filter.putBatch(List.of("", "a\0b", new StringBuilder("Größe €😀")));
      filter.put((byte) -7);
      Tests.check(filter.mightContain("Größe €😀".getBytes(StandardCharsets.UTF_8)));
      Tests.check(filter.mightContain(new byte[0]) && filter.mightContain(new byte[] {'a', 0, 'b'}));
      Tests.check(filter.mightContain(-7L) && filter.mightContain(new byte[] {-7, -1, -1, -1, -1, -1, -1, -1}));
      Tests.equal(new boolean[] {true, false, true}, filter.mightContainBatch(List.of("", "a", "a\0b")));
      Tests.equal(new boolean[] {true, false}, filter.putBatchReporting(List.of("new", "new")));
      Tests.equal(new boolean[0], filter.mightContainBatch(new long[0]));
      Tests.equal(new boolean[0], filter.mightContainBatch(List.of()));
    }
  }

  static void testKeysOfEveryLengthAreTheSameSinglyAndInABatch() {
    Random random = new Random(1);
    byte[][] keys = new byte[600][];
    Arrays.setAll(keys, i -> new byte[i == 400 ? 100_000 : i]);
    try (Filter single = holding(Kind.CLASSIC, 0, 0); Filter batched = single.copy()) {
      for (byte[] key : keys) {
        random.nextBytes(key);
        single.put(key);
      }
      batched.putBatch(keys);
      Tests.equal(single.toBytes(), batched.toBytes());
    }
  }

  static void testASourceMayOverwriteOneBuffer() {
    StringBuilder buffer = new StringBuilder();
    List<CharSequence> reusing = new AbstractList<>() {
      @Override
      public CharSequence get(int i) {
        return buffer.delete(0, buffer.length()).append(i);
      }

      @Override
      public int size() {
        return 100;
      }
    };
    try (Filter filter = Filter.create(100, 1e-9)) {
      filter.putBatch(reusing);
      Tests.check(LongStream.range(0, 100).allMatch(i -> filter.mightContain(Long.toString(i))));
    }
  }

  static void testWhatIsNoKeyIsAnError() {
    try (Filter filter = Filter.create(100, 0.01);
        Filter integers = Filter.create(filter.geometry(), Hasher.DEFAULT.withKeyType(KeyType.INT).withVerbatim(true))) {
      for (String text : List.of("\ud800", "a\udc00", "\ud800a", "\udc00\ud800", "😀\ud83d")) {
        Tests.raises(IllegalArgumentException.class, () -> filter.mightContain(text));
        Tests.raises(IllegalArgumentException.class, () -> filter.putBatch(List.of("fine", text)));
      }
      Tests.raises(NullPointerException.class, () -> filter.mightContain((byte[]) null));
      Tests.raises(NullPointerException.class, () -> filter.putBatch(new byte[][] {{1}, null}));
      Tests.raises(IllegalArgumentException.class, () -> integers.mightContain("12345678"));
      Tests.equal(0.0, filter.estimatedKeys());
    }
  }

  static void testFiles() throws IOException {
    Path folder = Files.createTempDirectory("filters");
    Path path = folder.resolve("f.bloom");
    for (Kind kind : Tests.kinds()) {
      try (Filter filter = holding(kind, 0, 100)) {
        filter.save(path);
        Tests.equal(filter.toBytes(), Files.readAllBytes(path));
        Tests.equal(filter.fileLen(), Files.size(path));
        Tests.equal(filter.payload(), Arrays.copyOfRange(filter.toBytes(), 64, (int) filter.fileLen()));
        try (Filter loaded = Filter.load(path);
            Filter mapped = Filter.map(path);
            Filter quick = Filter.mapUnverified(path, null)) {
          Tests.check(loaded.put("new"));
          loaded.save(path);
          Tests.equal(filter.toBytes(), mapped.toBytes());
          Tests.check(quick.mightContain(7) && !quick.mightContain("new"));
          Tests.refused(Code.READ_ONLY, () -> mapped.put(1));
          Tests.raises(NoSuchFileException.class, () -> loaded.save(folder.resolve("missing/f")));
        }
      }
    }
    var failure = Tests.raises(FileSystemException.class, () -> Filter.load(path.resolve("f")));
    Tests.check(failure.getMessage().endsWith("Not a directory"));
    Files.delete(path);
    Tests.raises(NoSuchFileException.class, () -> Filter.load(path));
    Files.delete(folder);
  }

  static void testDamagedFilesAreRefused() {
    try (Filter filter = Filter.create(10, 0.01)) {
      for (int place = 0; place < filter.fileLen(); place++) {
        byte[] flipped = filter.toBytes();
        byte[] cut = Arrays.copyOf(flipped, place);
        flipped[place] ^= (byte) (1 << place % 8);
        Tests.raises(BloomwireException.class, () -> Filter.fromBytes(flipped));
        Tests.raises(BloomwireException.class, () -> Filter.fromBytes(cut));
      }
    }
  }

  static void testSecretsAndPrefixes() {
    byte[] secret = "sixteen  letters".getBytes(StandardCharsets.UTF_8);
    try (Filter filter = Filter.create(plan(Kind.CLASSIC, 10), Hasher.DEFAULT.withPrefix(5), secret)) {
      filter.put("apple pie");
      Tests.check(filter.hasSecret() && filter.mightContainPrefix("apple") && !filter.mightContainPrefix("pears"));
      Tests.refused(Code.SECRET_REQUIRED, () -> Filter.fromBytes(filter.toBytes()));
      Tests.refused(Code.WRONG_SECRET, () -> Filter.fromBytes(filter.toBytes(), new byte[16]));
      Tests.raises(IllegalArgumentException.class, () -> Filter.fromBytes(filter.toBytes(), new byte[15]));
    }
  }

  static void testCounting() {
    try (Filter filter = holding(Kind.COUNTING, 0, 10)) {
      filter.putBatch(List.of("a", "a"));
      Tests.check(filter.count("a") == 2 && filter.remove("a") && filter.count("a") == 1 && filter.count(7) == 1);
      filter.putBatch(new long[20]);
      Tests.equal((1L << 32) - 1, filter.count(0));
      try (Filter classic = filter.toClassic()) {
        Tests.check(classic.geometry().kind() == Kind.CLASSIC && classic.mightContain("a"));
        Tests.refused(Code.UNSUPPORTED, () -> classic.remove("a"));
      }
    }
  }

  static void testCombiningGrowingAndShrinking() {
    try (Filter first = holding(Kind.BLOCKED, 0, 2000);
        Filter second = holding(Kind.BLOCKED, 1000, 3000);
        Filter growing = holding(Kind.SCALABLE, 0, 50_000)) {
      Tests.check(growing.layers() > 1);
      Tests.check(Math.abs(first.estimatedUnion(second) - 3000) < 150);
      Tests.check(Math.abs(second.estimatedIntersection(first) - 1000) < 100);
      Tests.check(Math.abs(first.estimatedUnion(first) - 2000) < 100);
      Tests.raises(BloomwireException.class, () -> first.union(growing));
      first.union(first);
      first.fold(0.05);
      Tests.check(first.geometry().bytes() < second.geometry().bytes() / 2);
      first.foldTo(640);
      Tests.equal(640L, first.geometry().bytes());
      Tests.equal(2000, Tests.trues(first.mightContainBatch(range(0, 2000))));
    }
  }

  static void testSizing() {
    Tests.check(new Sizing().keys(1000).bytes(1024).plan().bytes() <= 1024);
    Tests.equal(3, new Sizing().kind(Kind.CLASSIC).keys(1000).bitsPerKey(16).hashes(3).plan().hashes());
    Tests.equal(7, new Sizing().kind(Kind.WINDOW).keys(1000).rate(0.01).generations(7).plan().generations());
    Tests.equal(plan(Kind.CLASSIC, 1), plan(Kind.CLASSIC, 0));
    Tests.check(plan(Kind.BLOCKED, 1000).rateAt(1000) <= 0.001 && plan(Kind.BLOCKED, 1000).rateAt(2000) > 0.001);
    Tests.check(plan(Kind.SCALABLE, 1000).bytesAt(100_000) > 100_000);
    Tests.check(Filter.version().matches("\\d+\\.\\d+\\.\\d+"));
    for (double rate : new double[] {0, 1, -0.5, Double.NaN}) {
      Tests.refused(Code.INVALID_RATE, () -> Filter.create(10, rate));
    }
    Tests.raises(IllegalArgumentException.class, () -> Filter.create(-1, 0.01));
    Tests.raises(IllegalArgumentException.class, () -> Hasher.DEFAULT.withPrefix(-1));
    Tests.refused(Code.INVALID_SIZING, () -> new Sizing().keys(1).plan());
    Tests.raises(BloomwireException.class, () -> Filter.create(new Geometry(Kind.CLASSIC, -1, 3, 0, 0, 0)));
  }
}
