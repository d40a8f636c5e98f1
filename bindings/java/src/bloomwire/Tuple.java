package bloomwire;

import java.util.List;

/** A key of several parts. Their order and the borders between them count. */
public final class Tuple {
  final List<Object> parts;

  private Tuple(List<Object> parts) {
    this.parts = parts;
  }

  /** Each part is text, a {@code byte[]}, an integer, a UUID or an address. */
  public static Tuple of(Object... parts) {
    if (parts.length == 0) {
      throw new IllegalArgumentException("a tuple needs at least one part");
    }
    return new Tuple(List.of(parts));
  }

  @Override
  public String toString() {
    return parts.toString();
  }
}
