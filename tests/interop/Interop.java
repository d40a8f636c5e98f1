import bloomwire.Filter;
import bloomwire.Geometry;
import bloomwire.HashFunction;
import bloomwire.Hasher;
import bloomwire.KeyType;
import bloomwire.Kind;
import bloomwire.Sizing;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** See README.md. */
final class Interop {
  private static final byte[] SECRET = "sixteen  letters".getBytes(StandardCharsets.UTF_8);
  private static final Hasher INTEGERS =
      Hasher.DEFAULT.withHash(HashFunction.XXH3).withSeed(-2).withKeyType(KeyType.INT).withKeyLength(8);

  private Interop() {}

  public static void main(String[] arguments) throws IOException {
    if (arguments[0].equals("write")) {
      for (Kind kind : Kind.values()) {
        write(arguments[1] + "-" + kind.name().toLowerCase(Locale.ROOT), kind);
      }
      return;
    }
    for (int i = 1; i < arguments.length; i++) {
      read(Path.of(arguments[i]), arguments[0].equals("text"));
    }
  }

  private static List<String> texts(String list) throws IOException {
    return Files.readAllLines(Path.of(list));
  }

  private static long[] integers(String list) throws IOException {
    return texts(list).stream().mapToLong(line -> new BigInteger(line).longValue()).toArray();
  }

  private static void write(String stem, Kind kind) throws IOException {
    Geometry geometry = new Sizing().kind(kind).keys(kind == Kind.SCALABLE ? 100 : 1000).rate(0.01).plan();
    try (Filter words = Filter.create(geometry, Hasher.DEFAULT.withIgnoreCase(true), SECRET);
        Filter numbers = Filter.create(geometry, INTEGERS)) {
      words.setMetadata("list 7".getBytes(StandardCharsets.UTF_8));
      words.putBatch(texts("text.txt"));
      words.save(Path.of(stem + "-text.bloom"));
      numbers.putBatch(integers("int.txt"));
      numbers.save(Path.of(stem + "-int.bloom"));
    }
  }

  private static void read(Path file, boolean text) throws IOException {
    try (Filter filter = Filter.load(file, text ? SECRET : null)) {
      StringBuilder line = new StringBuilder();
      boolean[] answers = text
          ? filter.mightContainBatch(texts("text-probes.txt"))
          : filter.mightContainBatch(integers("int-probes.txt"));
      for (boolean answer : answers) {
        line.append(answer ? 1 : 0);
      }
      System.out.println(line);
    }
  }
}
