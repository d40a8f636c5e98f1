import bloomwire.Ability;
import bloomwire.BloomwireException;
import bloomwire.Kind;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Runs every method whose name starts with "test", and holds the checks that they share. */
final class Tests {
  interface Action {
    void run() throws Exception;
  }

  private Tests() {}

  public static void main(String[] arguments) throws ReflectiveOperationException {
    int run = 0;
    int failed = 0;
    for (Class<?> suite : List.of(
        VectorTests.class, FilterTests.class, KindTests.class, SpellingTests.class, ServiceTests.class, MisuseTests.class, SharingTests.class)) {
      for (Method test : suite.getDeclaredMethods()) {
        if (test.getName().startsWith("test")) {
          run++;
          try {
            test.invoke(null);
          } catch (InvocationTargetException failure) {
            failed++;
            System.err.println("FAILED: " + test.getName());
            failure.getCause().printStackTrace();
          }
        }
      }
    }
    System.out.println(run + " Java tests, " + failed + " failed");
    System.exit(run > 0 && failed == 0 ? 0 : 1);
  }

  /** The kinds that take puts. */
  static Kind[] kinds() {
    return Arrays.stream(Kind.values()).filter(kind -> kind.supports(Ability.INSERT)).toArray(Kind[]::new);
  }

  static void check(boolean condition) {
    equal(true, condition);
  }

  static void equal(Object expected, Object actual) {
    if (!Objects.deepEquals(expected, actual)) {
      throw new AssertionError("expected " + expected + ", but got " + actual);
    }
  }

  static <T extends Exception> T raises(Class<T> type, Action action) {
    try {
      action.run();
    } catch (Exception thrown) {
      if (type.isInstance(thrown)) {
        return type.cast(thrown);
      }
      throw new AssertionError("expected " + type, thrown);
    }
    throw new AssertionError("expected " + type);
  }

  static void refused(BloomwireException.Code code, Action action) {
    equal(code, raises(BloomwireException.class, action).code());
  }

  static int trues(boolean[] answers) {
    int count = 0;
    for (boolean answer : answers) {
      count += answer ? 1 : 0;
    }
    return count;
  }
}
