package bloomwire;

/** A timed filter's clock at one moment, in the caller's own unit. */
public final class Clock {
  private final long duration;
  private final long now;

  Clock(long duration, long now) {
    this.duration = duration;
    this.now = now;
  }

  /** How long a key is remembered, at the least, after its last put. */
  public long duration() {
    return duration;
  }

  /** The latest time that the filter has been given. */
  public long now() {
    return now;
  }
}
