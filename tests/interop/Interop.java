import bloomwire.Builder;
import bloomwire.Concurrent;
import bloomwire.Filter;
import bloomwire.Geometry;
import bloomwire.HashFunction;
import bloomwire.Hasher;
import bloomwire.KeyType;
import bloomwire.Kind;
import bloomwire.Shared;
import bloomwire.Sizing;
import bloomwire.Tuple;
import bloomwire.Unicode;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Scanner;

/** See README.md. */
final class Interop {
  private final String name;
  private final Geometry geometry;
  private final Hasher hasher;
  private final byte[] secret;
  private final String way;

  private Interop(String[] words) {
    name = words[0];
    geometry = new Sizing().kind(Kind.valueOf(upper(words[1]))).keys(Long.parseLong(words[2])).rate(0.01).plan();
    secret = words[5].equals("1") ? "sixteen  letters".getBytes(StandardCharsets.UTF_8) : null;
    hasher = Hasher.DEFAULT
        .withHash(HashFunction.valueOf(upper(words[3])))
        .withSeed(Long.parseUnsignedLong(words[4]))
        .withIgnoreCase(words[6].equals("1"))
        .withUnicode(Unicode.values()[Integer.parseInt(words[7])])
        .withPrefix(Integer.parseInt(words[8]))
        .withKeyLength(Integer.parseInt(words[9]))
        .withKeyType(KeyType.valueOf(upper(words[10])));
    way = words[11];
  }

  public static void main(String[] arguments) throws IOException {
    for (Scanner cases = new Scanner(System.in); cases.hasNextLine(); ) {
      new Interop(cases.nextLine().split(" ")).run();
    }
  }

  private static String upper(String word) {
    return word.toUpperCase(Locale.ROOT);
  }

  private List<String> lines(String ending) throws IOException {
    return Files.readAllLines(Path.of(name + "." + ending));
  }

  private byte[][] listed(String ending) throws IOException {
    return lines(ending).stream()
        .map(line -> hasher.keyType() == KeyType.INT
            ? ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN).putLong(new BigInteger(line).longValue()).array()
            : line.getBytes(StandardCharsets.UTF_8))
        .toArray(byte[][]::new);
  }

  private Filter build() throws IOException {
    if (geometry.kind() == Kind.STATIC) {
      return new Builder(0.01, hasher, secret).putBatch(listed("keys")).excludeBatch(listed("never")).build();
    }
    if (way.equals("concurrent")) {
      Concurrent shared = Concurrent.create(geometry, hasher, secret);
      shared.putBatch(listed("keys"));
      return shared.snapshot();
    }
    if (way.equals("shared")) {
      Shared shared = Shared.create(Path.of("java.live"), geometry, hasher, secret);
      shared.putBatch(listed("keys"));
      return shared.snapshot();
    }
    Filter made = Filter.create(geometry, hasher, secret);
    if (geometry.kind() == Kind.TIMED) {
      made.startClock(1000, 5000);
    }
    if (way.equals("digest")) {
      List.of(listed("keys")).forEach(key -> made.putDigest(made.digest(key)));
    } else if (way.equals("tuple")) {
      made.putBatch(List.of(lines("keys").stream().map(key -> Tuple.of(key, -42)).toArray()));
    } else if (hasher.keyType() == KeyType.INT) {
      made.putBatch(lines("keys").stream().mapToLong(line -> new BigInteger(line).longValue()).toArray());
    } else {
      made.putBatch(lines("keys"));
    }
    made.putBatch(listed("never"));
    List.of(listed("never")).forEach(made::remove);
    if (geometry.kind() == Kind.TIMED) {
      made.advance(5600);
    }
    return made;
  }

  private void run() throws IOException {
    Filter made = build();
    made.setMetadata("list 7".getBytes(StandardCharsets.UTF_8));
    made.save(Path.of("java-" + name + ".bloom"));

    Filter loaded = Filter.load(Path.of("rust-" + name + ".bloom"), secret);
    StringBuilder line = new StringBuilder();
    for (byte[] key : listed("probes")) {
      boolean maybe = geometry.kind() == Kind.TIMED ? loaded.mightContainAt(key, 6000)
          : way.equals("tuple") ? loaded.mightContain(Tuple.of(key, -42))
          : loaded.mightContain(key);
      line.append(maybe ? 1 : 0);
    }
    System.out.println(line);
  }
}
