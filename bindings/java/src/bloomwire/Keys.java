package bloomwire;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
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
    return identifier(key.getAddress(), hasher);
  }

  /** Refuses the bytes of a UUID or an address where they are not the key that its text is. */
  private static byte[] identifier(byte[] key, Hasher hasher) {
    if (hasher.verbatim()) {
      throw new IllegalArgumentException("this filter is verbatim, so give a UUID or an address as the text or the bytes that it holds");
    }
    if (hasher.ignoreCase() || hasher.prefix() != 0 || hasher.unicode() != Unicode.NONE) {
      throw BloomwireException.of(BloomwireException.Code.INTEGER_AS_TEXT);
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

  /** Gives a collection to one of two calls, by whether it holds integers. It is walked once. */
  static <T> T batch(Collection<?> keys, Hasher hasher, Function<long[], T> ofIntegers, Function<byte[][], T> ofBytes) {
    LongStream.Builder integers = LongStream.builder();
    List<byte[]> others = new ArrayList<>();
    for (Object key : keys) {
      if (isInteger(key)) {
        integers.add(((Number) key).longValue());
      } else {
        others.add(ofObject(key, hasher));
      }
    }
    long[] numbers = integers.build().toArray();
    if (numbers.length > 0 && !others.isEmpty()) {
      throw new IllegalArgumentException("a batch holds only integers, or none");
    }
    return numbers.length > 0 ? ofIntegers.apply(numbers) : ofBytes.apply(others.toArray(byte[][]::new));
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
    handle.run(operation, address -> Native.withIntegers(address, operation, keys, answers));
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
