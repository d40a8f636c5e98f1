import bloomwire.BloomwireException.Code;
import bloomwire.Filter;
import bloomwire.Guard;
import bloomwire.Hasher;
import bloomwire.Kind;
import bloomwire.Signed;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.NotSerializableException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Streams, serialization, signatures and guards. */
final class ServiceTests {
  private ServiceTests() {}

  private static Object sent(Object value) throws IOException, ClassNotFoundException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream stream = new ObjectOutputStream(bytes)) {
      stream.writeObject(value);
    }
    return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
  }

  static void testSerialization() throws Exception {
    for (Kind kind : Kind.values()) {
      try (Filter filter = FilterTests.holding(kind, 0, 100); Filter received = (Filter) sent(filter)) {
        Tests.equal(filter.toBytes(), received.toBytes());
        Tests.equal(List.of(filter.geometry(), filter.hasher()), sent(List.of(filter.geometry(), filter.hasher())));
      }
    }
    try (Filter keyed = Filter.create(FilterTests.plan(Kind.CLASSIC, 10), Hasher.DEFAULT, new byte[16])) {
      Tests.raises(NotSerializableException.class, () -> sent(keyed));
    }
  }

  static void testAStreamMayHoldSeveralFilters() throws IOException {
    try (Filter first = FilterTests.holding(Kind.BLOCKED, 0, 100);
        Filter keyed = Filter.create(first.geometry(), Hasher.DEFAULT, new byte[16])) {
      ByteArrayOutputStream both = new ByteArrayOutputStream();
      first.writeTo(both);
      keyed.writeTo(both);
      InputStream stream = new ByteArrayInputStream(both.toByteArray());
      Tests.equal(first.toBytes(), Filter.readFrom(stream).toBytes());
      Tests.equal(keyed.toBytes(), Filter.readFrom(stream, new byte[16]).toBytes());
      Tests.refused(Code.TRUNCATED, () -> Filter.readFrom(new ByteArrayInputStream(both.toByteArray(), 0, 100)));
      Tests.refused(Code.NOT_A_FILTER, () -> Filter.readFrom(new ByteArrayInputStream(new byte[100])));
    }
  }

  static void testASignedFileNeedsItsKey() throws IOException {
    Path list = Path.of("tests/interop/signed/list.bloom");
    String key = Files.readString(list.resolveSibling("public.pem"));
    try (Signed signed = Signed.load(list, key, null)) {
      Tests.check(signed.filter().mightContain(1042) && signed.serial() == 7 && Signed.peekSerial(Files.readAllBytes(list)) == 7);
      Tests.refused(Code.UNSIGNED, () -> Signed.fromBytes(signed.filter().toBytes(), key, null));
    }
    Tests.refused(Code.BAD_SIGNATURE, () -> Signed.load(list, Files.readString(list.resolveSibling("other.pem")), null));
    Tests.refused(Code.INVALID_PUBLIC_KEY, () -> Signed.load(list, "", null));
    Tests.raises(NullPointerException.class, () -> Signed.load(list, null, null));
  }

  static void testAGuardSkipsOnlyWhatIsAbsent() {
    try (Filter filter = FilterTests.holding(Kind.CLASSIC, 0, 3)) {
      Guard guard = new Guard(filter);
      Tests.equal(Optional.of("row"), guard.get("0", key -> Optional.of("row")));
      Tests.equal(Optional.empty(), guard.get(1, key -> Optional.empty()));
      Tests.equal(Optional.empty(), guard.get(9L, key -> Optional.of("never asked")));
      Tests.raises(IOException.class, () -> guard.get(2, key -> {
        throw new IOException();
      }));
      Tests.equal(List.of(1L, 1L, 1L), List.of(guard.skipped(), guard.found(), guard.falsePositives()));
    }
  }
}
