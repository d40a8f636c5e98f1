import static java.nio.charset.StandardCharsets.UTF_8;

import bloomwire.*;
import java.io.IOException;
import java.nio.file.Path;
import java.util.*;
import java.util.concurrent.Callable;
import java.util.stream.*;

/** Every public member of the jar. */
public class Program {
  static void show(Object... values) {
    Stream<String> words = Stream.of(values).map(value -> switch (value) {
      case Double number -> String.format(Locale.ROOT, "%.3g", number);
      case boolean[] answers -> Arrays.toString(answers);
      case byte[] bytes -> Integer.toHexString(Arrays.hashCode(bytes));
      default -> value.toString();
    });
    System.out.println(words.collect(Collectors.joining(" ")));
  }

  static Object outcome(Callable<Object> call) throws Exception {
    try {
      return call.call();
    } catch (BloomwireException refusal) {
      return refusal.code();
    } catch (IOException failure) {
      return "IOException";
    }
  }

  static byte[] utf8(String text) {
    return text.getBytes(UTF_8);
  }

  static void describe(Geometry shape) {
    show(shape.kind(), shape.cells(), shape.hashes(), shape.generations(), shape.capacity(),
        shape.rate(), shape.bytes(), shape.bytesAt(5000), shape.rateAt(50));
  }

  static void oneKind(Kind kind, HashFunction hash) throws Exception {
    Geometry shape = new Sizing().kind(kind).keys(120).rate(0.01).plan();
    try (Filter seen = Filter.create(shape, Hasher.DEFAULT.withHash(hash).withSeed(7))) {
      seen.putBatch(LongStream.range(0, 90).toArray());
      seen.putBatch(new byte[][] {{1}, {2}});
      seen.putBatch(List.of("eve"));
      seen.setMetadata(utf8("list 7"));
      show(kind, seen.put("ada"), seen.put(utf8("ada")), seen.put(-1),
          seen.putBatchReporting(new long[] {1, 500}), seen.putBatchReporting(new byte[][] {{3}}),
          seen.putBatchReporting(List.of("bob", "bob")));
      show(" ", LongStream.range(1000, 11_000).filter(seen::mightContain).count(),
          seen.mightContainBatch(new long[] {1, 501}), seen.mightContainBatch(new byte[][] {{3}}),
          seen.mightContainBatch(Set.of("bob")), seen.estimatedKeys(), seen.estimatedRate());
      show(" ", seen.isOverfull(), seen.layers(), seen.fileLen(), seen.toBytes(), seen.payload(),
          seen.metadata(), seen.geometry().equals(shape));
      try (Filter read = Filter.fromBytes(seen.toBytes()); Filter copy = seen.copy()) {
        assert read.mightContain("ada") && copy.mightContain(utf8("bob"));
      }
      show(" ", outcome(() -> seen.count("ada")), outcome(() -> seen.count(utf8("eve"))),
          outcome(() -> seen.count(1)), outcome(() -> seen.remove("ada")),
          outcome(() -> seen.remove(utf8("eve"))), outcome(() -> seen.remove(1)));
      if (kind == Kind.WINDOW) seen.turn();
      seen.clear();
      assert !seen.mightContain("bob");
    }
  }

  static void rulesAndFiles() throws Exception {
    byte[] secret = utf8("0123456789abcdef");
    Hasher rules = Hasher.DEFAULT.withIgnoreCase(true).withPrefix(2).withKeyLength(3);
    Geometry shape = new Geometry(Kind.CLASSIC, 1000, 3, 0, 100, 0.05);
    Path path = Path.of("ruled.bloom");
    try (Filter ruled = Filter.create(shape, rules, secret)) {
      ruled.put("ADZ");
      Hasher own = ruled.hasher();
      assert own.equals(rules) && own.hashCode() == rules.hashCode() && !own.toString().isEmpty();
      show(own.hash(), own.seed(), own.ignoreCase(), own.prefix(), own.keyLength(), own.keyType());
      show(ruled.hasSecret(), ruled.mightContainPrefix("zz"), ruled.mightContainPrefix(utf8("ad")),
          outcome(() -> ruled.put("a")), Filter.fromBytes(ruled.toBytes(), secret).mightContain("ada"));
      ruled.save(path);
    }
    for (Filter opened : List.of(
        Filter.load(path, secret), Filter.map(path, secret), Filter.mapUnverified(path, secret))) {
      show(opened.mightContain("ada"), outcome(() -> opened.put("bob")));
      opened.close();
    }
    show(outcome(() -> Filter.load(path)), outcome(() -> Filter.map(Path.of("missing.bloom"))));
    show(rules.withKeyType(KeyType.HEX).keyType(), KeyType.TEXT, KeyType.INT);
  }

  static void combining() throws Exception {
    Filter counting = Filter.create(new Sizing().kind(Kind.COUNTING).keys(1000).rate(0.01).plan());
    counting.put("ada");
    Filter a = counting.toClassic();
    Filter b = counting.toClassic();
    a.put(1);
    b.put(2);
    show(a.estimatedUnion(b), a.estimatedIntersection(b),
        outcome(() -> a.estimatedUnion(Filter.create(1000, 0.01))));
    a.union(b);
    b.intersect(a);
    a.foldTo(512);
    b.fold(0.001);
    show(a.toBytes(), b.toBytes());
  }

  public static void main(String[] arguments) throws Exception {
    assert !Filter.version().isEmpty();
    show(Arrays.asList(BloomwireException.Code.values()).subList(0, 36));
    describe(new Sizing().bytes(4096).rate(0.01).plan());
    describe(new Sizing().kind(Kind.CLASSIC).keys(1000).bitsPerKey(10).hashes(5).plan());
    describe(new Sizing().kind(Kind.WINDOW).keys(1000).rate(0.01).generations(3).plan());
    for (Kind kind : List.of(Kind.CLASSIC, Kind.BLOCKED, Kind.COUNTING, Kind.SCALABLE, Kind.WINDOW)) {
      oneKind(kind, HashFunction.SIPHASH13);
      oneKind(kind, HashFunction.XXH3);
    }
    rulesAndFiles();
    combining();
  }
}
