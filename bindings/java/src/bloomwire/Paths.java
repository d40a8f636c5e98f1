package bloomwire;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;

/** Paths as C takes them, and the system's errors as Java gives them. */
final class Paths {
  private static final int NOT_FOUND = 2;
  private static final int DENIED = Library.WINDOWS ? 5 : 13;
  private static final Charset NAMES =
      Library.WINDOWS ? StandardCharsets.UTF_8 : Charset.forName(System.getProperty("sun.jnu.encoding"));

  private Paths() {}

  static byte[] spell(Path path) {
    byte[] spelled = path.toFile().getPath().getBytes(NAMES);
    return Arrays.copyOf(spelled, spelled.length + 1);
  }

  static long check(Path path, int outcome) throws IOException {
    if (outcome == NOT_FOUND) {
      throw new NoSuchFileException(path.toString());
    }
    if (outcome == DENIED) {
      throw new AccessDeniedException(path.toString());
    }
    if (outcome > 0) {
      throw new FileSystemException(path.toString(), null, Native.systemErrorText(outcome));
    }
    return Native.check(outcome);
  }
}
