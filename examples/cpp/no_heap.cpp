// A packet de-duplicator for a microcontroller: it needs no heap, exceptions or floating point.
#include <bloomwire.hpp>

namespace bw = bloomwire;

// From `bloomwire plan --kind window -n 500 -p 0.1% --lang c`.
constexpr bw::geometry last_500 = {BLOOMWIRE_KIND_WINDOW, 11, 4, 0, 2944, 500, 0.001};

int main() {
  bw::status status;
  bw::fixed_filter<bw::geometry_bytes(last_500)> recent(
      {bloomwire_use_window(), bloomwire_use_siphash13()}, last_500, {}, &status);
  if (!status.ok()) return 1;

  static constexpr std::uint32_t arrivals[] = {1, 2, 1, 3, 2};
  int delivered = 0;
  for (const std::uint32_t sequence : arrivals) delivered += recent.insert(sequence, &status);
  return status.ok() && delivered == 3 ? 0 : 1;
}
