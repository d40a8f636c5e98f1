package bloomwire;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;

/** A {@code bloomwire_info}. Read its payload and metadata before the filter can next change. */
record Info(MemorySegment struct) {
  private static final int STRUCT_BYTES = 120;

  static Info of(MemorySegment filter) {
    return new Info(Abi.output(STRUCT_BYTES, out -> {
      out.set(JAVA_INT, 0, STRUCT_BYTES);
      Abi.run("get_info", filter, out);
    }));
  }

  Hasher hasher() {
    return new Hasher(
        HashFunction.values()[struct.get(JAVA_INT, 4) - 1],
        struct.get(JAVA_LONG, 32),
        struct.get(JAVA_INT, 8) != 0,
        struct.get(JAVA_INT, 12),
        struct.get(JAVA_INT, 16),
        KeyType.values()[struct.get(JAVA_INT, 20)]);
  }

  boolean hasSecret() {
    return struct.get(JAVA_INT, 24) != 0;
  }

  int layers() {
    return struct.get(JAVA_INT, 28);
  }

  Geometry geometry() {
    return Geometry.read(struct.asSlice(40));
  }

  byte[] payload() {
    return Abi.bytes(struct.get(JAVA_LONG, 80), struct.get(JAVA_LONG, 88));
  }

  byte[] metadata() {
    return Abi.bytes(struct.get(JAVA_LONG, 96), struct.get(JAVA_LONG, 104));
  }
}
