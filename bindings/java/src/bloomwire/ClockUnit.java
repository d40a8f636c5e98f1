package bloomwire;

/** What a timed filter's times count. */
public enum ClockUnit {
  // `cargo xtask names` writes these from bloomwire.h.
  /** Times are in a unit of your own, and the filter knows only those that you give it. */
  OWN,
  /** Times are seconds since 1970. */
  SECONDS,
  /** Times are milliseconds since 1970. */
  MILLIS,
  /** Times are microseconds since 1970. */
  MICROS,
  /** Times are nanoseconds since 1970. */
  NANOS;
}
