package bloomwire;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.LongStream;

/** From Java's values to the bytes that every language hashes. */
final class Keys {
  private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final int PIECE_BYTES = 1 << 16;
  private static final int SECRET_BYTES = 16;

  private Keys() {}

  static byte[] of(CharSequence key, Hasher hasher) {
    if (hasher.keyType() != KeyType.TEXT && hasher.verbatim()) {
      String keys = hasher.keyType() == KeyType.INT ? "integers" : "bytes";
      throw new IllegalArgumentException("this filter is verbatim and its keys are " + keys + ", so a string would not match");
    }
    // The encoder would write "?" for a lone surrogate, and so make different strings one.
    String text = key.toString();
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i)) && Character.isBmpCodePoint(text.codePointAt(i++))) {
        throw new IllegalArgumentException("the text has a lone surrogate, which UTF-8 cannot hold");
      }
    }
    return text.getBytes(StandardCharsets.UTF_8);
  }

  static byte[] of(UUID key, Hasher hasher) {
    return identifier(ByteBuffer.allocate(16).putLong(key.getMostSignificantBits()).putLong(key.getLeastSignificantBits()).array(), hasher);
  }

  static byte[] of(InetAddress key, Hasher hasher) {
    if (key instanceof Inet6Address && key.getHostAddress().contains("%")) {
      throw new IllegalArgumentException("an address that has a zone is not a key");
    }
    // A blocklist gets the text, since octets may look like another address's text.
    return hasher.keyType() == KeyType.IP ? of(key.getHostAddress(), hasher) : identifier(key.getAddress(), hasher);
  }

  /** Refuses the bytes of a UUID or an address where they are not the key that its text is. */
  private static byte[] identifier(byte[] key, Hasher hasher) {
    if (hasher.verbatim()) {
      throw new IllegalArgumentException("this filter is verbatim, so give a UUID or an address as the text or the bytes that it holds");
    }
    if (hasher.isForText()) {
      throw BloomwireException.of(BloomwireException.Code.INTEGER_AS_TEXT);
    }
    if (hasher.keyType() == KeyType.DOMAIN || hasher.keyType() == KeyType.IP) {
      throw BloomwireException.of(BloomwireException.Code.SPELLING);
    }
    return key;
  }

  static boolean isInteger(Object key) {
    return key instanceof Long || key instanceof Integer || key instanceof Short || key instanceof Byte;
  }

  /** The bytes of any key but an integer. */
  static byte[] ofObject(Object key, Hasher hasher) {
    if (key instanceof CharSequence) {
      return of((CharSequence) key, hasher);
    }
    if (key instanceof UUID) {
      return of((UUID) key, hasher);
    }
    if (key instanceof InetAddress) {
      return of((InetAddress) key, hasher);
    }
    if (key instanceof byte[]) {
      return ((byte[]) key).clone();
    }
    throw new IllegalArgumentException("a " + Objects.requireNonNull(key, "key").getClass().getName() + " is not a key");
  }

  /** The digest of a tuple, under the hasher of this handle. */
  static long digest(Handle handle, Hasher hasher, Tuple key) {
    long[] digest = new long[1];
    boolean joins = false;
    for (Object part : key.parts) {
      // A filter of text takes an integer part as its text, since the other parts may need the rule.
      byte[] bytes = !isInteger(part) ? ofObject(part, hasher) : hasher.isForText() ? of(part.toString(), hasher) : null;
      long integer = bytes == null ? ((Number) part).longValue() : 0;
      boolean isLater = joins;
      handle.ask(address -> Native.digest(address, bytes, integer, isLater, digest));
      joins = true;
    }
    return digest[0];
  }

  /** A collection's keys, in one of the forms that C takes. */
  static final class Batch {
    /** Integers, or the digests of tuples, unless this is null. */
    private long[] words;
    private boolean areDigests;
    private byte[][] bytes;

    int size() {
      return words == null ? bytes.length : words.length;
    }

    Batch range(int from, int to) {
      Batch some = new Batch();
      some.words = words == null ? null : Arrays.copyOfRange(words, from, to);
      some.bytes = words == null ? Arrays.copyOfRange(bytes, from, to) : null;
      some.areDigests = areDigests;
      return some;
    }

    void run(Handle handle, int operation, boolean[] answers) {
      if (words == null) {
        Keys.run(handle, operation, bytes, answers);
      } else {
        handle.run(operation, address -> Native.withLongs(address, operation, words, areDigests, answers));
      }
    }
  }

  /** Walks the collection once. */
  static Batch batch(Handle handle, Hasher hasher, Collection<?> keys) {
    LongStream.Builder words = LongStream.builder();
    List<byte[]> others = new ArrayList<>();
    int tuples = 0;
    for (Object key : keys) {
      if (isInteger(key)) {
        words.add(((Number) key).longValue());
      } else if (key instanceof Tuple) {
        words.add(digest(handle, hasher, (Tuple) key));
        tuples++;
      } else {
        others.add(ofObject(key, hasher));
      }
    }
    long[] numbers = words.build().toArray();
    if (numbers.length > 0 && (!others.isEmpty() || tuples % numbers.length != 0)) {
      throw new IllegalArgumentException("a batch holds only integers, only tuples, or neither");
    }
    Batch batch = new Batch();
    batch.words = numbers.length > 0 ? numbers : null;
    batch.bytes = others.toArray(byte[][]::new);
    batch.areDigests = tuples > 0;
    return batch;
  }

  static byte[] secret(byte[] secret) {
    if (secret != null && secret.length != SECRET_BYTES) {
      throw new IllegalArgumentException("a secret must be " + SECRET_BYTES + " bytes, not " + secret.length);
    }
    return secret;
  }

  /** The 8 bytes from {@code at} on as a little-endian number, with zeros past the key's end. */
  static long word(byte[] key, int at) {
    int left = key.length - at;
    if (left <= 0) {
      return 0;
    }
    if (key.length >= 8) {
      return left >= 8 ? (long) WORDS.get(key, at) : (long) WORDS.get(key, key.length - 8) >>> (64 - 8 * left);
    }
    long word = 0;
    for (int i = key.length - 1; i >= 0; i--) {
      word = word << 8 | key[i] & 0xff;
    }
    return word;
  }

  static void run(Handle handle, int operation, long[] keys, boolean[] answers) {
    Objects.requireNonNull(keys, "keys");
    handle.run(operation, address -> Native.withLongs(address, operation, keys, false, answers));
  }

  /** Joins the keys into pieces first, since C pays for each array that it reads. */
  static void run(Handle handle, int operation, byte[][] given, boolean[] answers) {
    byte[][] keys = given.clone(); // another thread may be changing the caller's
    long[] offsets = new long[keys.length + 1];
    for (int i = 0; i < keys.length; i++) {
      offsets[i + 1] = offsets[i] + keys[i].length;
    }
    List<byte[]> pieces = new ArrayList<>();
    for (int first = 0, end; first < keys.length; first = end) {
      end = first + 1;
      while (end < keys.length && offsets[end + 1] - offsets[first] <= PIECE_BYTES) {
        end++;
      }
      byte[] piece = new byte[(int) (offsets[end] - offsets[first])];
      for (int i = first; i < end; i++) {
        System.arraycopy(keys[i], 0, piece, (int) (offsets[i] - offsets[first]), keys[i].length);
      }
      pieces.add(piece);
    }
    byte[][] joined = pieces.toArray(byte[][]::new);
    handle.run(operation, address -> Native.withPieces(address, operation, joined, offsets, answers));
  }
}
