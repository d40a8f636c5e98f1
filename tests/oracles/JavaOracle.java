import com.google.common.hash.Funnel;
import com.google.common.hash.Funnels;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.spark.util.sketch.BloomFilter;
import org.apache.spark.util.sketch.IncompatibleMergeException;

/** The real Guava and Spark, behind the arguments that README.md describes. */
public final class JavaOracle {
  private final String format;
  private final String keyType;
  private final long capacity;
  private final double rate;
  private final int seed;
  private final List<String> keys;
  private final Path dir;

  private JavaOracle(String[] args, List<String> keys) {
    dir = Path.of(args[0]);
    format = args[1];
    keyType = args[2];
    capacity = Long.parseLong(args[3]);
    rate = Double.parseDouble(args[4].substring("p=".length()));
    seed = Integer.parseInt(args[5]);
    this.keys = keys;
  }

  public static void main(String[] args) throws IOException, IncompatibleMergeException {
    Path dir = Path.of(args[0]);
    var oracle = new JavaOracle(args, Files.readAllLines(dir.resolve("keys")));
    try (var theirs = Files.newOutputStream(dir.resolve("theirs"));
        var ours = Files.newInputStream(dir.resolve("ours"))) {
      Predicate<String> mayHold =
          oracle.format.startsWith("guava") ? oracle.guava(theirs, ours) : oracle.spark(theirs, ours);
      List<String> probes = Files.readAllLines(dir.resolve("probes"));
      Files.write(dir.resolve("answers"), probes.stream().filter(mayHold).toList());
    }
  }

  private Predicate<String> guava(OutputStream theirs, InputStream ours) throws IOException {
    return switch (keyType) {
      case "int" -> guava(Funnels.longFunnel(), Long::valueOf, theirs, ours);
      case "int32" -> guava(Funnels.integerFunnel(), Integer::valueOf, theirs, ours);
      case "utf16" -> guava(Funnels.unencodedCharsFunnel(), key -> key, theirs, ours);
      default -> guava(Funnels.stringFunnel(StandardCharsets.UTF_8), key -> key, theirs, ours);
    };
  }

  private <T> Predicate<String> guava(
      Funnel<T> funnel, Function<String, T> parse, OutputStream theirs, InputStream ours)
      throws IOException {
    var built = guava(funnel, keys.stream().map(parse).toList());
    built.writeTo(theirs);
    var first = guava(funnel, half(0).stream().map(parse).toList());
    var second = guava(funnel, half(1).stream().map(parse).toList());
    save("first", first::writeTo);
    save("second", second::writeTo);
    first.putAll(second);
    save("merged", first::writeTo);
    var read = com.google.common.hash.BloomFilter.<T>readFrom(ours, funnel);
    return key -> read.mightContain(parse.apply(key));
  }

  private <T> com.google.common.hash.BloomFilter<T> guava(Funnel<T> funnel, List<T> values)
      throws IOException {
    var built = com.google.common.hash.BloomFilter.<T>create(funnel, capacity, rate);
    if (format.equals("guava-32")) {
      // Guava makes the older strategy only by reading it.
      var empty = new ByteArrayOutputStream();
      built.writeTo(empty);
      byte[] bytes = empty.toByteArray();
      bytes[0] = 0;
      built = com.google.common.hash.BloomFilter.readFrom(new ByteArrayInputStream(bytes), funnel);
    }
    values.forEach(built::put);
    return built;
  }

  private Predicate<String> spark(OutputStream theirs, InputStream ours)
      throws IOException, IncompatibleMergeException {
    Function<String, Object> parse =
        switch (keyType) {
          case "int" -> Long::valueOf;
          case "int32" -> Integer::valueOf;
          default -> key -> key;
        };
    spark(keys.stream().map(parse).toList()).writeTo(theirs);
    var first = spark(half(0).stream().map(parse).toList());
    var second = spark(half(1).stream().map(parse).toList());
    save("first", first::writeTo);
    save("second", second::writeTo);
    save("merged", first.mergeInPlace(second)::writeTo);
    var read = BloomFilter.readFrom(ours);
    return key -> read.mightContain(parse.apply(key));
  }

  private BloomFilter spark(List<Object> values) {
    var version = format.equals("spark") ? BloomFilter.Version.V2 : BloomFilter.Version.V1;
    var built =
        BloomFilter.create(version, capacity, BloomFilter.optimalNumOfBits(capacity, rate), seed);
    values.forEach(built::put);
    return built;
  }

  private List<String> half(int which) {
    return keys.subList(which * keys.size() / 2, (which + 1) * keys.size() / 2);
  }

  private interface Writable {
    void writeTo(OutputStream out) throws IOException;
  }

  private void save(String name, Writable filter) throws IOException {
    try (var out = Files.newOutputStream(dir.resolve(name))) {
      filter.writeTo(out);
    }
  }
}
