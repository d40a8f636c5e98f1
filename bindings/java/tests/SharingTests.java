import bloomwire.BloomwireException.Code;
import bloomwire.Concurrent;
import bloomwire.Digest;
import bloomwire.Filter;
import bloomwire.Hasher;
import bloomwire.Kind;
import bloomwire.Shared;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;

/** Digests, and the concurrent and shared filters. */
final class SharingTests {
  private SharingTests() {}

  static void testADigestServesOnlyItsHasher() {
    try (Filter counting = FilterTests.holding(Kind.COUNTING, 0, 1);
        Filter keyed = Filter.create(counting.geometry(), Hasher.DEFAULT, new byte[16]);
        Concurrent shared = Concurrent.create(10, 0.01)) {
      Digest digest = shared.digest("key");
      Tests.check(counting.putDigest(digest) && counting.mightContain("key") && counting.countDigest(digest) == 1);
      Tests.check(counting.removeDigest(digest) && !counting.mightContainDigest(digest));
      Tests.check(shared.putDigest(counting.digest(7)) && shared.mightContain(7));
      Tests.refused(Code.MISMATCH_SECRET, () -> keyed.mightContainDigest(digest));
      Tests.raises(NullPointerException.class, () -> shared.digest((byte[]) null));
    }
  }

  static void testThreadsFillAConcurrent() throws Exception {
    try (Filter early = FilterTests.holding(Kind.BLOCKED, 0, 100);
        Filter all = FilterTests.holding(Kind.BLOCKED, 0, 5000);
        Concurrent shared = Concurrent.create(all.geometry(), Hasher.DEFAULT)) {
      MisuseTests.together(
          () -> shared.union(early),
          () -> shared.putBatch(FilterTests.range(100, 1000)),
          () -> LongStream.range(1000, 5000).parallel().forEach(shared::put),
          () -> shared.snapshot().close());
      Tests.equal(all.toBytes(), shared.snapshot().toBytes());
      shared.putBatch(List.of("a"));
      Tests.equal(new boolean[] {true, false}, shared.mightContainBatch(List.of("a", "b")));
    }
    Tests.refused(Code.UNSUPPORTED, () -> Concurrent.create(FilterTests.plan(Kind.WINDOW, 10), Hasher.DEFAULT));
  }

  /** The other process, which exits without closing. */
  public static void main(String[] arguments) throws IOException {
    Shared.open(Path.of(arguments[0])).put("from the child");
  }

  static void testAnotherProcessSharesTheFilter() throws Exception {
    Path path = Files.createTempDirectory("filters").resolve("f");
    Tests.raises(NoSuchFileException.class, () -> Shared.open(path));
    byte[] file;
    try (Shared users = Shared.create(path, 1000, 1e-6)) {
      String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
      Tests.equal(0, new ProcessBuilder(java, "-cp", System.getProperty("java.class.path"), "SharingTests", path.toString()).start().waitFor());
      Tests.equal(new boolean[] {false, true}, users.putBatchReporting(List.of("from the child", "own")));
      Tests.refused(Code.MISMATCH_SEED, () -> Shared.create(path, users.geometry(), Hasher.DEFAULT.withSeed(1), null));
      Tests.refused(Code.IN_USE, () -> users.snapshot().save(path));
      users.checkpoint();
      file = users.snapshot().toBytes();
    }
    Tests.equal(file, Files.readAllBytes(path));
    Files.delete(path);
    Files.delete(path.getParent());
  }

  static void testAClosedConcurrentThrows() {
    Concurrent closed = Concurrent.create(10, 0.01);
    Digest digest = closed.digest(1);
    closed.close();
    List<Tests.Action> uses = List.of(
        () -> closed.put(1),
        () -> closed.mightContain("a"),
        () -> closed.mightContainDigest(digest),
        () -> closed.mightContainBatch(new long[1]),
        () -> closed.digest(1),
        () -> closed.union(Filter.create(10, 0.01)),
        closed::snapshot);
    uses.forEach(use -> Tests.raises(IllegalStateException.class, use));
  }

  /** Scala, Clojure and py4j find methods by reflection, which needs a public class to declare them. */
  static void testReflectionReachesEveryMethod() {
    for (Class<?> type : List.of(Filter.class, Concurrent.class, Shared.class)) {
      for (Method method : type.getMethods()) {
        Tests.check(Modifier.isPublic(method.getDeclaringClass().getModifiers()));
      }
    }
  }
}
