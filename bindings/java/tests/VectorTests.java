import bloomwire.BloomwireException;
import bloomwire.Filter;
import bloomwire.Geometry;
import bloomwire.HashFunction;
import bloomwire.Hasher;
import bloomwire.KeyType;
import bloomwire.Kind;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** tests/vectors/filters.json, which the task has flattened into properties. */
final class VectorTests {
  private VectorTests() {}

  private record Node(Properties all, String name) {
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
      return text(field) == null ? null : HexFormat.of().parseHex(text(field));
    }

    <E extends Enum<E>> E constant(Class<E> type, String field) {
      return Enum.valueOf(type, text(field).toUpperCase(Locale.ROOT));
    }

    List<Node> list(String field) {
      return IntStream.range(0, (int) number(field)).mapToObj(i -> new Node(all, name + "." + field + "." + i)).toList();
    }

    /** Checks that the call for this step's key gives its result. */
    void expect(LongPredicate ofInteger, Predicate<byte[]> ofBytes) {
      String result;
      try {
        result = String.valueOf(text("int") == null ? ofBytes.test(bytes("bytes")) : ofInteger.test(number("int")));
      } catch (BloomwireException refusal) {
        result = refusal.code() == BloomwireException.Code.KEY_LENGTH ? "error" : refusal.toString();
      }
      Tests.equal(name + ": " + text("result"), name + ": " + result);
    }
  }

  private static Filter empty(Node vector) {
    Geometry geometry = new Geometry(
        vector.constant(Kind.class, "geometry.kind"),
        vector.number("geometry.cells"),
        (int) vector.number("geometry.hashes"),
        (int) vector.number("geometry.generations"),
        vector.number("geometry.capacity"),
        Double.parseDouble(vector.text("geometry.rate")));
    Hasher hasher = Hasher.DEFAULT
        .withHash(vector.constant(HashFunction.class, "hasher.hash"))
        .withSeed(vector.number("hasher.seed"))
        .withIgnoreCase(Boolean.parseBoolean(vector.text("hasher.ignore_case")))
        .withPrefix((int) vector.number("hasher.prefix"))
        .withKeyLength((int) vector.number("hasher.key_length"))
        .withKeyType(vector.constant(KeyType.class, "hasher.key_type"));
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
            } else {
              step.expect(filter::remove, filter::remove);
            }
          }
        }
        Tests.equal(vector.text("file"), HexFormat.of().formatHex(single.toBytes()));
        Tests.equal(vector.text("file"), HexFormat.of().formatHex(batched.toBytes()));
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
              key -> filter.mightContainBatch(new long[] {key})[0],
              key -> filter.mightContainBatch(new byte[][] {key})[0]);
        }
      }
    }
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

  static void testErrorCodesAreTheHeaders() throws IOException {
    var declared = Pattern.compile("#define BLOOMWIRE_ERROR_(\\w+ -\\d+)")
        .matcher(Files.readString(Path.of("include/bloomwire.h")))
        .results()
        .map(match -> match.group(1));
    var ours = Arrays.stream(BloomwireException.Code.values()).map(code -> code + " " + (-1 - code.ordinal()));
    Tests.equal(declared.toList(), ours.toList());
  }
}
