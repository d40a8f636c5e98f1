package bloomwire;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.function.IntFunction;

/**
 * Gathers the keys of a {@link Kind#STATIC} filter, in any number of calls. Their order and their
 * repeats change nothing.
 */
public final class Builder implements AutoCloseable {
  private final Handle handle;
  private final Hasher hasher;

  /** For a filter that passes other keys at this rate, with the default hasher. */
  public Builder(double rate) {
    this(rate, Hasher.DEFAULT, null);
  }

  /** The secret is null for none. */
  public Builder(double rate, Hasher hasher, byte[] secret) {
    this(Handle.open(false, made -> Native.createBuilder(made, rate, hasher.fields(), Keys.secret(secret))), hasher);
  }

  private Builder(Handle handle, Hasher hasher) {
    this.handle = handle;
    this.hasher = hasher;
  }

  /**
   * For the next version of a static filter. Give the builder both whole lists as they are today. It
   * keeps the old filter's base and adds an amendment, so a patch from the old version is small.
   */
  public static Builder amending(Filter old) {
    return new Builder(Handle.open(false, made -> old.handle.read(filter -> Native.createAmending(made, filter))), old.hasher());
  }

  /** Limits the threads of a build. 0, the default, is one for each core. */
  public Builder setThreads(int threads) {
    handle.change(builder -> Native.setThreads(builder, (int) Native.count("threads", threads)));
    return this;
  }

  /** Keeps about this many bytes of digests in memory, and the rest in a nameless file in a folder. */
  public Builder spillTo(Path folder, long bytes) throws IOException {
    byte[] spelled = Paths.spell(folder);
    Paths.check(folder, (int) handle.change(builder -> Native.spillTo(builder, spelled, Native.count("bytes", bytes))));
    return this;
  }

  /** Adds members. Give them all before any excluded key. */
  public Builder putBatch(long[] keys) {
    Keys.run(handle, Native.INSERT, keys, null);
    return this;
  }

  public Builder putBatch(byte[][] keys) {
    Keys.run(handle, Native.INSERT, keys, null);
    return this;
  }

  public Builder putBatch(Collection<?> keys) {
    Keys.batch(handle, hasher, keys).run(handle, Native.INSERT, null);
    return this;
  }

  /**
   * Lists keys that must test absent. One that is a member too is a {@code CONFLICT} that names it.
   * If the members have spilled or come later, {@link #build} throws that, with no name.
   */
  public Builder excludeBatch(long[] keys) {
    return exclude(keys.length, (from, to) -> Keys.run(handle, Native.EXCLUDE, Arrays.copyOfRange(keys, from, to), null), i -> Long.toString(keys[i]));
  }

  public Builder excludeBatch(byte[][] keys) {
    return exclude(keys.length, (from, to) -> Keys.run(handle, Native.EXCLUDE, Arrays.copyOfRange(keys, from, to), null), i -> nameOf(keys[i]));
  }

  public Builder excludeBatch(Collection<?> keys) {
    Keys.Batch batch = Keys.batch(handle, hasher, keys);
    return exclude(batch.size(), (from, to) -> batch.range(from, to).run(handle, Native.EXCLUDE, null), i -> nameOf(keys.stream().skip(i).findFirst().orElseThrow()));
  }

  /** Makes the filter, and checks every key against it. The builder keeps its keys. */
  public Filter build() {
    return Filter.open(made -> handle.change(builder -> Native.build(made, builder)));
  }

  /** Releases the keys. Filters that were built stay open. */
  @Override
  public void close() {
    handle.close();
  }

  private static String nameOf(Object key) {
    return key instanceof byte[] ? Arrays.toString((byte[]) key) : key instanceof CharSequence ? "\"" + key + "\"" : key.toString();
  }

  private interface Stretch {
    void exclude(int from, int to);
  }

  /** A batch that fails adds nothing, so its keys can be tried again one at a time. */
  private Builder exclude(int count, Stretch keys, IntFunction<String> name) {
    try {
      keys.exclude(0, count);
      return this;
    } catch (BloomwireException refusal) {
      for (int i = 0; i < count && refusal.code() == BloomwireException.Code.CONFLICT; i++) {
        try {
          keys.exclude(i, i + 1);
        } catch (BloomwireException found) {
          throw found.naming(name.apply(i));
        }
      }
      throw refusal;
    }
  }
}
