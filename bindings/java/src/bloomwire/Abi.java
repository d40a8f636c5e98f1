package bloomwire;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Calls into bloomwire.h. Names lack the prefix {@code bloomwire_}, and a size_t is a long. */
@SuppressWarnings("restricted")
final class Abi {
  static final Linker LINKER = Linker.nativeLinker();
  private static final SymbolLookup LIBRARY = Library.load();
  private static final Map<String, MethodHandle> LINKED = new ConcurrentHashMap<>();

  private Abi() {}

  static MethodHandle link(String name, FunctionDescriptor type, Linker.Option... options) {
    return LINKER.downcallHandle(LIBRARY.find("bloomwire_" + name).orElseThrow(), type, options);
  }

  /** Calls a function whose parameters have the types of these arguments. Null is for void. */
  static Object call(MemoryLayout result, String name, Object... arguments) {
    return invoke(LINKED.computeIfAbsent(name, _ -> link(name, type(result, arguments))), arguments);
  }

  private static FunctionDescriptor type(MemoryLayout result, Object[] arguments) {
    MemoryLayout[] layouts = Arrays.stream(arguments).map(Abi::layout).toArray(MemoryLayout[]::new);
    return result == null ? FunctionDescriptor.ofVoid(layouts) : FunctionDescriptor.of(result, layouts);
  }

  private static MemoryLayout layout(Object argument) {
    return switch (argument) {
      case Integer _ -> JAVA_INT;
      case Long _ -> JAVA_LONG;
      case Double _ -> JAVA_DOUBLE;
      case MemorySegment _ -> ADDRESS;
      default -> throw new AssertionError(argument.getClass());
    };
  }

  static Object invoke(MethodHandle function, Object... arguments) {
    try {
      return function.invokeWithArguments(arguments);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  /** A downcall declares Throwable, but can throw nothing checked. */
  static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return (RuntimeException) thrown;
  }

  /** Calls a function that returns a status, and checks that. */
  static boolean run(String name, Object... arguments) {
    return check((int) call(JAVA_INT, name, arguments));
  }

  /** Throws for an error, and otherwise tells whether the answer is 1. */
  static boolean check(int status) {
    if (status < 0) {
      throw failure(status);
    }
    return status == 1;
  }

  private static RuntimeException failure(int status) {
    BloomwireException.Code[] codes = BloomwireException.Code.values();
    var code = -status <= codes.length ? codes[-1 - status] : BloomwireException.Code.UNSUPPORTED;
    return code == BloomwireException.Code.INVALID_HANDLE
        ? new IllegalStateException("the filter is closed")
        : new BloomwireException(code);
  }

  /** Gives a copy on the Java heap of what {@code call} writes through its pointer. */
  static MemorySegment output(long bytes, Consumer<MemorySegment> call) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment out = arena.allocate(bytes, 8);
      call.accept(out);
      return MemorySegment.ofArray(out.toArray(JAVA_LONG));
    }
  }

  static double outputDouble(Consumer<MemorySegment> call) {
    return output(8, call).get(JAVA_DOUBLE, 0);
  }

  static String text(Object pointer) {
    return ((MemorySegment) pointer).reinterpret(Long.MAX_VALUE).getString(0);
  }

  static byte[] bytes(long address, long length) {
    return MemorySegment.ofAddress(address).reinterpret(length).toArray(JAVA_BYTE);
  }

  static long count(String name, long value) {
    if (value < 0) {
      throw new IllegalArgumentException(name + " must not be negative, but is " + value);
    }
    return value;
  }
}
