package bloomwire;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/** A filter whose file passed a public key, and that file's serial. A public key is PEM text. */
public final class Signed implements AutoCloseable {
  private final long serial;
  private final Filter filter;

  private Signed(byte[] file, String publicKey, byte[] secret) {
    serial = serial(file, publicKey.getBytes(StandardCharsets.UTF_8));
    filter = Filter.fromBytes(file, secret);
  }

  /** Reads a file of up to 2 GiB that must have been signed with this key. The secret is null for none. */
  public static Signed load(Path path, String publicKey, byte[] secret) throws IOException {
    try (InputStream stream = Files.newInputStream(path)) {
      return new Signed(Filter.fileIn(stream), publicKey, secret);
    }
  }

  public static Signed fromBytes(byte[] file, String publicKey, byte[] secret) {
    return new Signed(file.clone(), publicKey, secret); // so that the bytes checked are the bytes opened
  }

  /** A file's serial, or 0 if it has none. This checks no signature. */
  public static long peekSerial(byte[] file) {
    return serial(Objects.requireNonNull(file, "file"), null);
  }

  public Filter filter() {
    return filter;
  }

  /** The serial, as an unsigned number. */
  public long serial() {
    return serial;
  }

  /** Closes the filter. */
  @Override
  public void close() {
    filter.close();
  }

  private static long serial(byte[] file, byte[] publicKey) {
    long[] serial = new long[1];
    Native.check(Native.serial(file, publicKey, serial));
    return serial[0];
  }
}
