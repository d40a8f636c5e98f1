package bloomwire;

/**
 * A key that is hashed already, from a filter's {@code digest}. It stands for the key in every filter
 * with the same hasher and secret; any other refuses it.
 */
public final class Digest {
  final long value;
  final byte[] hashing;

  Digest(long value, byte[] hashing) {
    this.value = value;
    this.hashing = hashing;
  }
}
