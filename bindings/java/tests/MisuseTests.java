import bloomwire.Filter;
import bloomwire.Kind;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

final class MisuseTests {
  private MisuseTests() {}

  static void together(Tests.Action... actions) throws Exception {
    CyclicBarrier start = new CyclicBarrier(actions.length);
    List<FutureTask<Object>> tasks = Stream.of(actions).map(action -> new FutureTask<>(() -> {
      start.await();
      action.run();
      return null;
    })).collect(Collectors.toList());
    tasks.forEach(task -> new Thread(task).start());
    for (FutureTask<Object> task : tasks) {
      task.get(120, TimeUnit.SECONDS);
    }
  }

  private static Tests.Action times(int count, Tests.Action action) {
    return () -> {
      for (int i = 0; i < count; i++) {
        action.run();
      }
    };
  }

  static void testAClosedFilterThrows() {
    Filter closed = Filter.create(10, 0.01);
    closed.close();
    closed.close();
    try (Filter open = Filter.create(10, 0.01)) {
      List<Tests.Action> uses = List.of(
          () -> closed.mightContain(1),
          () -> closed.mightContain("a"),
          () -> closed.mightContainPrefix("a"),
          () -> closed.mightContainBatch(new long[1]),
          () -> closed.put(1),
          () -> closed.put("a"),
          () -> closed.putBatch(List.of()),
          () -> closed.remove(1),
          () -> closed.count(1),
          () -> closed.union(open),
          () -> open.union(closed),
          () -> closed.save(Path.of("never-written")),
          closed::clear,
          closed::copy,
          closed::estimatedKeys,
          closed::geometry,
          closed::payload,
          closed::fileLen,
          closed::toBytes);
      uses.forEach(use -> Tests.raises(IllegalStateException.class, use));
    }
  }

  static void testThreadsLoseNoKey() throws Exception {
    long[] early = FilterTests.range(-5000, 0);
    for (Kind kind : Tests.kinds()) {
      try (Filter filter = Filter.create(FilterTests.plan(kind, kind == Kind.SCALABLE ? 100 : 200_000))) {
        filter.putBatch(early);
        together(
            () -> filter.putBatch(FilterTests.range(0, 60_000)),
            () -> Stream.iterate(60_000, key -> key < 80_000, key -> key + 1).forEach(key -> filter.put(key)),
            () -> Stream.iterate(80_000, key -> key < 100_000, key -> key + 1).forEach(key -> filter.put(key)),
            times(20, () -> Tests.equal(early.length, Tests.trues(filter.mightContainBatch(early)))),
            times(20_000, () -> Tests.check(filter.mightContain(-1))),
            times(5, () -> Filter.fromBytes(filter.toBytes()).close()));
        Tests.equal(105_000, Tests.trues(filter.mightContainBatch(FilterTests.range(-5000, 100_000))));
      }
    }
  }

  static void testThreadsMergeEachWay() throws Exception {
    try (Filter first = FilterTests.holding(Kind.BLOCKED, 0, 100);
        Filter second = FilterTests.holding(Kind.BLOCKED, 100, 200)) {
      together(times(2000, () -> first.union(second)), times(2000, () -> second.union(first)));
      Tests.equal(first.toBytes(), second.toBytes());
    }
  }

  static void testClosingWaitsForRunningCalls() throws Exception {
    long[] keys = FilterTests.range(0, 50_000);
    for (int attempt = 0; attempt < 5; attempt++) {
      Filter filter = Filter.create(10_000_000, 0.01);
      filter.putBatch(keys);
      CountDownLatch running = new CountDownLatch(2);
      Tests.Action query = () -> Tests.raises(IllegalStateException.class, () -> {
        while (Tests.trues(filter.mightContainBatch(keys)) == keys.length && filter.mightContain(7)) {
          running.countDown();
        }
      });
      together(query, query, () -> {
        running.await();
        filter.close();
      });
    }
  }

  /** A call that blocks in the library, here on a pipe that nobody reads, must not stop the collector. */
  static void testASlowCallHoldsUpNoOtherThread() throws Exception {
    Path pipe = Files.createTempDirectory("filters").resolve("pipe");
    Tests.equal(0, new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor());
    try (Filter filter = Filter.create(1_000_000, 0.01)) {
      together(() -> filter.save(pipe), () -> {
        try (InputStream reader = Files.newInputStream(pipe)) {
          System.gc();
          Tests.equal(filter.toBytes(), reader.readAllBytes());
        }
      });
    }
    Files.delete(pipe);
    Files.delete(pipe.getParent());
  }

  static void testTheCollectorFreesNoFilterInUse() throws Exception {
    long[] keys = FilterTests.range(0, 5000);
    together(
        times(20, System::gc),
        times(200, () -> Tests.equal(5000, Tests.trues(FilterTests.holding(Kind.CLASSIC, 0, 5000).mightContainBatch(keys)))));
  }
}
