/** Bloom filters that keep the rate you ask for. Start at {@link bloomwire.Filter}. */
module bloomwire {
  exports bloomwire;
}
