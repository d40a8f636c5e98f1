import bloomwire.BloomwireException;
import bloomwire.Builder;
import bloomwire.Filter;
import bloomwire.Geometry;
import bloomwire.HashFunction;
import bloomwire.Hasher;
import bloomwire.KeyType;
import bloomwire.Kind;
import bloomwire.Sizing;
import bloomwire.Unicode;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** tests/vectors/filters.json, which the task has flattened into properties. */
final class VectorTests {
  private VectorTests() {}

  private static final class Node {
    private final Properties all;
    private final String name;

    Node(Properties all, String name) {
      this.all = all;
      this.name = name;
    }

    static Node root() throws IOException {
      Properties all = new Properties();
      try (InputStream file = Node.class.getResourceAsStream("vectors.properties")) {
        all.load(file);
      }
      return new Node(all, "vectors");
    }

    String text(String field) {
      return all.getProperty(name + "." + field);
    }

    long number(String field) {
      return new BigInteger(text(field)).longValue();
    }

    byte[] bytes(String field) {
      if (text(field) == null) {
        return null;
      }
      byte[] marked = new BigInteger("01" + text(field), 16).toByteArray();
      return Arrays.copyOfRange(marked, 1, marked.length);
    }

    <E extends Enum<E>> E constant(Class<E> type, String field) {
      return Enum.valueOf(type, text(field).toUpperCase(Locale.ROOT));
    }

    List<Node> list(String field) {
      return IntStream.range(0, (int) number(field)).mapToObj(i -> new Node(all, name + "." + field + "." + i)).collect(Collectors.toList());
    }

    /** Checks that the call for this step's key gives its result. */
    void expect(LongPredicate ofInteger, Predicate<byte[]> ofBytes) {
      expect(() -> text("int") == null ? ofBytes.test(bytes("bytes")) : ofInteger.test(number("int")));
    }

    void expect(BooleanSupplier call) {
      String result;
      try {
        result = String.valueOf(call.getAsBoolean());
      } catch (BloomwireException refusal) {
        result = refusal.code().name().equals(text("status")) ? "error" : refusal.toString();
      }
      Tests.equal(name + ": " + text("result"), name + ": " + result);
    }
  }

  private static Hasher hasher(Node vector) {
    return Hasher.DEFAULT
        .withHash(vector.constant(HashFunction.class, "hasher.hash"))
        .withSeed(vector.number("hasher.seed"))
        .withIgnoreCase(Boolean.parseBoolean(vector.text("hasher.ignore_case")))
        .withUnicode(vector.text("hasher.unicode") == null ? Unicode.NONE : vector.constant(Unicode.class, "hasher.unicode"))
        .withVerbatim(Boolean.parseBoolean(vector.text("hasher.verbatim")))
        .withPrefix((int) vector.number("hasher.prefix"))
        .withKeyLength((int) vector.number("hasher.key_length"))
        .withKeyType(vector.constant(KeyType.class, "hasher.key_type"));
  }

  private static Filter empty(Node vector) {
    Geometry geometry = new Geometry(
        vector.constant(Kind.class, "geometry.kind"),
        vector.number("geometry.cells"),
        (int) vector.number("geometry.hashes"),
        (int) vector.number("geometry.generations"),
        vector.number("geometry.capacity"),
        Double.parseDouble(vector.text("geometry.rate")));
    Hasher hasher = hasher(vector);
    Filter filter = Filter.create(geometry, hasher, vector.bytes("hasher.secret"));
    filter.setMetadata(vector.bytes("metadata"));
    Tests.equal(geometry, filter.geometry());
    Tests.equal(hasher, filter.hasher());
    Tests.equal(hasher.hashCode(), filter.hasher().hashCode());
    Tests.equal(false, hasher.equals(hasher.withSeed(hasher.seed() + 1)));
    return filter;
  }

  static void testOperationsGiveTheFile() throws IOException {
    List<Node> vectors = Node.root().list("filters");
    Tests.check(vectors.size() > 50);
    for (Node vector : vectors) {
      // A time from 2^63 on is a negative long, which is more likely a mistake than the far future.
      if (vector.list("operations").stream().anyMatch(step -> step.text("now") != null && step.number("now") < 0)) {
        Tests.raises(IllegalArgumentException.class, () -> empty(vector).advance(-1));
        continue;
      }
      try (Filter single = empty(vector); Filter batched = empty(vector)) {
        for (Node step : vector.list("operations")) {
          if (step.text("op").equals("insert")) {
            step.expect(single::put, single::put);
            step.expect(
                key -> batched.putBatchReporting(new long[] {key})[0],
                key -> batched.putBatchReporting(new byte[][] {key})[0]);
            continue;
          }
          for (Filter filter : List.of(single, batched)) {
            if (step.text("op").equals("turn")) {
              filter.turn();
            } else if (step.text("op").equals("start_clock")) {
              filter.startClock(step.number("duration"), step.number("now"));
            } else if (step.text("op").equals("advance")) {
              step.expect(() -> filter.advance(step.number("now")));
            } else {
              step.expect(filter::remove, filter::remove);
            }
          }
        }
        Tests.equal(vector.bytes("file"), single.toBytes());
        Tests.equal(vector.bytes("file"), batched.toBytes());
      }
    }
  }

  private static void give(Node vector, String keys, String range, Consumer<long[]> integers, Consumer<byte[][]> bytes) {
    for (Node key : vector.list(keys)) {
      if (key.text("int") == null) {
        bytes.accept(new byte[][] {key.bytes("bytes")});
      } else {
        integers.accept(new long[] {key.number("int")});
      }
    }
    long[] span = FilterTests.range(vector.number(range + ".0"), vector.number(range + ".1"));
    if (span.length > 0) {
      integers.accept(span);
    }
  }

  static void testBuildingGivesTheFile() throws IOException {
    List<Node> vectors = Node.root().list("static");
    vectors.addAll(Node.root().list("amended"));
    Tests.check(!vectors.isEmpty());
    for (Node vector : vectors) {
      double rate = Double.parseDouble(vector.text("geometry.rate"));
      byte[] secret = vector.bytes("hasher.secret");
      byte[] old = vector.bytes("old");
      try (Builder builder = old == null ? new Builder(rate, hasher(vector), secret) : Builder.amending(Filter.fromBytes(old, secret))) {
        give(vector, "keys", "key_range", builder::putBatch, builder::putBatch);
        give(vector, "never", "never_range", builder::excludeBatch, builder::excludeBatch);
        Filter filter = builder.build();
        filter.setMetadata(vector.bytes("metadata"));
        Tests.equal(vector.bytes("file"), filter.toBytes());
        vector.list("probes").forEach(probe -> probe.expect(filter::mightContain, filter::mightContain));
      }
    }
  }

  static void testProbes() throws IOException {
    for (Node vector : Node.root().list("filters")) {
      try (Filter filter = Filter.fromBytes(vector.bytes("file"), vector.bytes("hasher.secret"))) {
        Tests.equal(vector.bytes("metadata"), filter.metadata());
        for (Node probe : vector.list("probes")) {
          probe.expect(filter::mightContain, filter::mightContain);
          probe.expect(
              key -> filter.mightContainDigest(filter.digest(key)),
              key -> filter.mightContainDigest(filter.digest(key)));
          probe.expect(
              key -> filter.mightContainBatch(new long[] {key})[0],
              key -> filter.mightContainBatch(new byte[][] {key})[0]);
        }
      }
    }
  }

  static void testBarePayloads() throws IOException {
    List<Node> vectors = Node.root().list("bare");
    Tests.check(!vectors.isEmpty());
    for (Node vector : vectors) {
      try (Filter filter = empty(vector)) {
        vector.list("keys").forEach(key -> filter.put(key.bytes("bytes")));
        Tests.equal(vector.bytes("bare"), filter.bare());
        filter.unionBare(vector.bytes("received"));
        Tests.equal(vector.bytes("union"), filter.bare());
        filter.readBare(vector.bytes("received"));
        Tests.equal(vector.bytes("received"), filter.bare());
        Tests.refused(BloomwireException.Code.MISMATCH_SIZE, () -> filter.unionBare(new byte[0]));
      }
    }
    Tests.equal(13, Filter.create(new Sizing().keys(4).bytes(13).planBare()).bare().length);
    Tests.refused(BloomwireException.Code.UNSUPPORTED, FilterTests.holding(Kind.BLOCKED, 0, 0)::bare);
  }

  static void testCombinations() throws IOException {
    for (Node vector : Node.root().list("combinations")) {
      try (Filter either = Filter.fromBytes(vector.bytes("first"));
          Filter both = either.copy();
          Filter second = Filter.fromBytes(vector.bytes("second"))) {
        either.union(second);
        both.intersect(second);
        Tests.equal(vector.bytes("union"), either.toBytes());
        Tests.equal(vector.bytes("intersection"), both.toBytes());
      }
      try (Filter folded = Filter.fromBytes(vector.bytes("first"))) {
        folded.foldTo(vector.bytes("folded_payload").length);
        Tests.equal(vector.bytes("folded_payload"), folded.payload());
      }
    }
  }
}
