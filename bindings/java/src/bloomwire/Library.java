package bloomwire;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** Loads the native library: where the property {@code bloomwire.library} says, or else in the jar. */
final class Library {
  static final boolean WINDOWS = System.getProperty("os.name").startsWith("Windows");

  private Library() {}

  static void load() {
    String given = System.getProperty("bloomwire.library");
    if (given != null) {
      System.load(Path.of(given).toAbsolutePath().toString());
      if (servesJava()) {
        return;
      }
    }
    String name = System.mapLibraryName("bloomwire");
    try (InputStream carried = Library.class.getResourceAsStream("native/" + platform() + "/" + name)) {
      if (carried == null) {
        throw new UnsatisfiedLinkError("this jar has no library for " + platform());
      }
      Path folder = Files.createTempDirectory("bloomwire");
      Path copy = folder.resolve(name);
      try {
        Files.copy(carried, copy);
        System.load(copy.toAbsolutePath().toString());
      } finally {
        // A loaded library needs no name, though Windows refuses to delete one.
        copy.toFile().delete();
        folder.toFile().delete();
      }
    } catch (IOException | UnsatisfiedLinkError cause) {
      String advice =
          cause.getMessage() + ": with -Dbloomwire.library, name the library from a jar built for this platform";
      throw (UnsatisfiedLinkError) new UnsatisfiedLinkError(advice).initCause(cause);
    }
  }

  /** A plain libbloomwire has only the C functions, so the jar's copy must stand in for it. */
  private static boolean servesJava() {
    try {
      return Native.version() != null;
    } catch (UnsatisfiedLinkError plain) {
      return false;
    }
  }

  /** In Rust's words, such as "linux-x86_64". */
  private static String platform() {
    String system = System.getProperty("os.name").toLowerCase(Locale.ROOT);
    String cpu = System.getProperty("os.arch").replace("amd64", "x86_64");
    return (WINDOWS ? "windows" : system.startsWith("mac") ? "macos" : system) + "-" + cpu;
  }
}
