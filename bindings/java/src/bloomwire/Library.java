package bloomwire;

import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** Finds libbloomwire: where the property {@code bloomwire.library} says, or else in the jar. */
@SuppressWarnings("restricted")
final class Library {
  static final boolean WINDOWS = System.getProperty("os.name").startsWith("Windows");

  private Library() {}

  static SymbolLookup load() {
    String given = System.getProperty("bloomwire.library");
    if (given != null) {
      return SymbolLookup.libraryLookup(Path.of(given), Arena.global());
    }
    String name = System.mapLibraryName("bloomwire");
    try (InputStream carried = Library.class.getResourceAsStream("native/" + platform() + "/" + name)) {
      if (carried == null) {
        throw new UnsatisfiedLinkError(
            "this jar has no library for " + platform() + ": name one with -Dbloomwire.library");
      }
      Path folder = Files.createTempDirectory("bloomwire");
      Path copy = folder.resolve(name);
      try {
        Files.copy(carried, copy);
        return SymbolLookup.libraryLookup(copy, Arena.global());
      } finally {
        // A loaded library needs no name, though Windows refuses to delete one.
        copy.toFile().delete();
        folder.toFile().delete();
      }
    } catch (IOException | IllegalArgumentException cause) {
      String advice = "could not load libbloomwire from java.io.tmpdir: name a copy with -Dbloomwire.library";
      throw (UnsatisfiedLinkError) new UnsatisfiedLinkError(advice).initCause(cause);
    }
  }

  /** In Rust's words, such as "linux-x86_64". */
  private static String platform() {
    String system = System.getProperty("os.name").toLowerCase(Locale.ROOT);
    String cpu = System.getProperty("os.arch").replace("amd64", "x86_64");
    return (WINDOWS ? "windows" : system.startsWith("mac") ? "macos" : system) + "-" + cpu;
  }
}
