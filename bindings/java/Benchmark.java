import bloomwire.Filter;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.function.IntPredicate;

/** Prints the CPU nanoseconds that a key takes, in a filter of 100,000 keys at 1%: the best of 20 rounds. */
final class Benchmark {
  private static final int KEYS = 100_000;
  private static int found;

  private Benchmark() {}

  public static void main(String[] arguments) {
    long[] numbers = new long[KEYS];
    String[] texts = new String[KEYS];
    byte[][] shorter = new byte[KEYS][];
    byte[][] longer = new byte[KEYS][];
    Arrays.setAll(numbers, i -> i);
    Arrays.setAll(texts, i -> "user" + i + "@example.com");
    Arrays.setAll(shorter, i -> texts[i].getBytes(StandardCharsets.UTF_8));
    Arrays.setAll(longer, i -> Arrays.copyOf(shorter[i], 64));
    try (Filter filter = Filter.create(KEYS, 0.01)) {
      each("put(long)", i -> filter.put(numbers[i]));
      each("mightContain(long)", i -> filter.mightContain(numbers[i]));
      each("put(20 bytes)", i -> filter.put(shorter[i]));
      each("mightContain(20 bytes)", i -> filter.mightContain(shorter[i]));
      each("mightContain(64 bytes)", i -> filter.mightContain(longer[i]));
      each("mightContain(String)", i -> filter.mightContain(texts[i]));
      time("mightContainBatch(long[])", () -> found += filter.mightContainBatch(numbers).length);
      time("mightContainBatch(byte[][])", () -> found += filter.mightContainBatch(shorter).length);
    }
  }

  private static void each(String name, IntPredicate call) {
    time(name, () -> {
      for (int i = 0; i < KEYS; i++) {
        found += call.test(i) ? 1 : 0;
      }
    });
  }

  private static void time(String name, Runnable round) {
    long best = Long.MAX_VALUE;
    for (int i = 0; i < 20; i++) {
      long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
      round.run();
      best = Math.min(best, ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start);
    }
    System.out.printf("%-28s %6.1f%n", name, (double) best / KEYS);
  }
}
