import bloomwire.*;
import java.nio.file.Path;
import java.time.*;
import java.util.*;
import java.util.concurrent.Callable;
import java.util.stream.*;

/** Every public member that the second release adds to the jar. */
public class Program {
  static void show(Object... values) {
    System.out.println(Arrays.deepToString(values));
  }

  static Object outcome(Callable<Object> call) throws Exception {
    try {
      return call.call();
    } catch (BloomwireException refusal) {
      return refusal.code();
    }
  }

  static Filter create(Kind kind, Unicode rule) {
    return Filter.create(new Sizing().kind(kind).keys(100).rate(0.01).plan(), Hasher.DEFAULT.withUnicode(rule));
  }

  public static void main(String[] arguments) throws Exception {
    Clock.systemUTC(); // no name of the jar's may clash with it
    Ability[] abilities = {Ability.INSERT, Ability.REMOVE, Ability.MERGE, Ability.FOLD, Ability.TURN, Ability.SHARE, Ability.EXPIRE};
    for (Kind kind : List.of(Kind.STATIC, Kind.CUCKOO, Kind.TIMED)) {
      show(kind, Stream.of(abilities).filter(kind::supports).toArray());
    }
    show((Object[]) Arrays.copyOfRange(BloomwireException.Code.values(), 36, 51));

    byte[] ada = {'a', 'd', 'a'};
    try (Builder numbers = new Builder(0.1, Hasher.DEFAULT.withHash(HashFunction.MIX64), null); Builder names = new Builder(0.01)) {
      numbers.setThreads(1).spillTo(Path.of("."), 1).putBatch(LongStream.range(0, 100).toArray());
      Filter exact = numbers.excludeBatch(LongStream.range(100, 999).toArray()).build();
      show(exact.isExact(), exact.geometry().bytes(), Arrays.copyOfRange(exact.toBytes(), 56, 64), outcome(() -> exact.put(7)));
      names.putBatch(new byte[][] {ada}).putBatch(List.of("bob")).excludeBatch(List.of("eve"));
      show(outcome(() -> names.excludeBatch(new byte[][] {ada})), names.build().mightContainBatch(List.of("ada", "bob", "eve")));
    }

    Filter timed = create(Kind.TIMED, Unicode.CASELESS);
    show(outcome(() -> timed.advance(1)), timed.hasher().unicode());
    timed.startClock(600, 1000);
    show(timed.put("Stra\u00dfe"), timed.advance(1600), timed.mightContainAt("STRASSE", 1700), timed.mightContainAt("strasse", 2400));
    Filter.Clock clock = timed.clock();
    show(clock.duration(), clock.now(), timed.mightContainAt(ada, 1700), timed.mightContainAt(7, 1700));

    Filter cuckoo = create(Kind.CUCKOO, Unicode.NFC);
    Digest digest = cuckoo.digest("e\u0301");
    show(cuckoo.putDigest(digest), cuckoo.put("\u00e9"), cuckoo.removeDigest(digest), cuckoo.countDigest(digest));
    show(cuckoo.mightContainDigest(digest), outcome(() -> timed.putDigest(digest)));

    Filter plain = create(Kind.BLOCKED, Unicode.NONE);
    Geometry geometry = plain.geometry();
    plain.put("eve");
    try (Concurrent shared = Concurrent.create(100, 0.01); Concurrent other = Concurrent.create(geometry, plain.hasher())) {
      show(shared.put(1), shared.put(ada), shared.put("bob"), shared.putDigest(other.digest(2)));
      shared.putBatch(new long[] {3});
      shared.putBatch(new byte[][] {ada});
      shared.putBatch(List.of("lin"));
      shared.union(plain);
      show(shared.mightContain(2), shared.mightContain(ada), shared.mightContain("eve"), shared.mightContainDigest(other.digest(ada)));
      show(shared.mightContainBatch(new long[] {3, 4}), shared.mightContainBatch(new byte[][] {ada}), shared.mightContainBatch(List.of("lin")));
      show(shared.snapshot().mightContainDigest(shared.digest("bob")), shared.hasher().equals(Hasher.DEFAULT));
    }
    show(Concurrent.create(geometry, Hasher.DEFAULT, new byte[16]).snapshot().hasSecret());
  }
}
