package bloomwire;

/** What an amended static filter adds to its base. */
public final class Amendment {
  private final long[] fields;

  Amendment(long[] fields) {
    this.fields = fields;
  }

  public long bytes() {
    return fields[0];
  }

  /** The keys whose answer it corrects. */
  public long changes() {
    return fields[1];
  }

  /** At least this many members of the base are on neither list, and so still test present. */
  public long dropped() {
    return fields[2];
  }

  /** Whether it has grown so large that a new base would be better. */
  public boolean isOutgrown() {
    return fields[3] != 0;
  }
}
