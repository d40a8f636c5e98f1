package bloomwire;

import java.io.IOException;
import java.nio.file.Path;

/**
 * A classic or blocked filter in a file, which any number of threads and processes on one machine use
 * at once. Every process finds a key once its put has returned. {@link #close} makes a checkpoint.
 */
public final class Shared extends AtomicCalls implements AutoCloseable {
  private final Path path;

  private Shared(Path path, long[] geometry, Hasher hasher, byte[] secret) throws IOException {
    super(Handle.open(true, made -> Paths.check(path, Native.openShared(made, Paths.spell(path), geometry, hasher.fields(), Keys.secret(secret)))));
    this.path = path;
  }

  /**
   * Opens a filter for this many keys at this false-positive rate, and first makes its file if there is
   * none. A file with other parameters is refused.
   */
  public static Shared create(Path path, long keys, double rate) throws IOException {
    return create(path, new Sizing().keys(keys).rate(rate).plan(), Hasher.DEFAULT, null);
  }

  /** The secret is null for none. */
  public static Shared create(Path path, Geometry geometry, Hasher hasher, byte[] secret) throws IOException {
    return new Shared(path, Sizing.fields(geometry), hasher, secret);
  }

  /** Opens a file that exists, whatever its parameters. */
  public static Shared open(Path path) throws IOException {
    return open(path, null);
  }

  public static Shared open(Path path, byte[] secret) throws IOException {
    return new Shared(path, null, Hasher.DEFAULT, secret);
  }

  /** Puts every key on the disk. Until the next put, the file then survives a power cut. */
  public void checkpoint() throws IOException {
    Paths.check(path, handle.read(Native::checkpoint));
  }
}
