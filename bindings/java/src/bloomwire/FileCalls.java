package bloomwire;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Calls that take a path, and leave the cause of a failure in errno. */
@SuppressWarnings("restricted")
final class FileCalls {
  private static final String ERRNO = Library.WINDOWS ? "GetLastError" : "errno";
  private static final int NOT_FOUND = 2;
  private static final int DENIED = Library.WINDOWS ? 5 : 13;
  private static final Charset NAMES =
      Library.WINDOWS ? StandardCharsets.UTF_8 : Charset.forName(System.getProperty("sun.jnu.encoding"));
  private static final Map<String, MethodHandle> LINKED = new ConcurrentHashMap<>();

  private FileCalls() {}

  /** Calls {@code name(filter, path)}, or {@code name(filter, path, secret)} unless that is null. */
  static void run(String name, MemorySegment filter, Path path, MemorySegment secret) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemoryLayout layout = Linker.Option.captureStateLayout();
      MemorySegment state = arena.allocate(layout);
      byte[] spelled = path.toFile().getPath().getBytes(NAMES);
      MemorySegment text = Keys.copy(arena, Arrays.copyOf(spelled, spelled.length + 1));
      MethodHandle function = LINKED.computeIfAbsent(name, _ -> link(name, secret != null));
      Object[] arguments = {state, filter, text, secret};
      int status = (int) Abi.invoke(function, Arrays.copyOf(arguments, secret == null ? 3 : 4));
      if (status == BloomwireException.Code.IO.status()) {
        throw failure(path, state.get(JAVA_INT, layout.byteOffset(MemoryLayout.PathElement.groupElement(ERRNO))));
      }
      Abi.check(status);
    }
  }

  private static MethodHandle link(String name, boolean takesSecret) {
    FunctionDescriptor type = FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS);
    return Abi.link(name, takesSecret ? type.appendArgumentLayouts(ADDRESS) : type, Linker.Option.captureCallState(ERRNO));
  }

  private static IOException failure(Path path, int cause) {
    if (cause == NOT_FOUND) {
      return new NoSuchFileException(path.toString());
    }
    return cause == DENIED
        ? new AccessDeniedException(path.toString())
        : new FileSystemException(path.toString(), null, describe(cause));
  }

  private static String describe(int cause) {
    if (Library.WINDOWS) {
      return "system error " + cause;
    }
    MemorySegment strerror = Abi.LINKER.defaultLookup().find("strerror").orElseThrow();
    return Abi.text(Abi.invoke(Abi.LINKER.downcallHandle(strerror, FunctionDescriptor.of(ADDRESS, JAVA_INT)), cause));
  }
}
