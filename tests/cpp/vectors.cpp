// The golden vectors, through every way to make or open a filter.

#include "../c/golden.h"
#include "support.hpp"

namespace {

bw::borrowed bytes_of(bloomwire_slice slice) { return {slice.data, slice.len}; }

bw::key key_of(const golden_step& step) {
  return step.bytes.data ? bw::key(bytes_of(step.bytes)) : bw::key(step.integer);
}

bool has_file(const bw::filter_base& filter, bloomwire_slice wanted) {
  const auto file = filter.to_bytes();
  return std::equal(file.begin(), file.end(), bytes_of(wanted).begin(), bytes_of(wanted).end());
}

std::optional<bw::secret> secret_of(const golden_filter& golden) {
  if (golden.options.secret == nullptr) return std::nullopt;
  bw::secret secret;
  std::copy_n(golden.options.secret, secret.size(), secret.begin());
  return secret;
}

bw::options options_of(const golden_filter& golden) {
  const bloomwire_options& given = golden.options;
  auto options = bw::options()
                     .hash(static_cast<bw::hash>(given.hash))
                     .seed(given.seed)
                     .ignore_case(given.ignore_case != 0)
                     .unicode(static_cast<bw::unicode>(given.unicode))
                     .verbatim(given.verbatim != 0)
                     .prefix(given.prefix)
                     .key_length(given.key_length)
                     .key_type(static_cast<bw::key_type>(given.key_type));
  if (const auto secret = secret_of(golden)) options.secret(*secret);
  return options;
}

bw::parts parts_of(const golden_filter& golden) { return {golden.use_kind(), golden.use_hash()}; }

void probe(const bw::filter_base& filter, const golden_filter& golden) {
  CHECK(filter.hasher() == bw::hasher(options_of(golden)));
  for (std::size_t i = 0; i < golden.step_count; ++i) {
    const golden_step& step = golden.steps[i];
    if (step.operation != PROBE) continue;
    bw::status status;
    CHECK(filter.contains(key_of(step), &status) == (step.result != NO));
    STATUS(step.status, status.code());
    if (!status.ok()) continue;
    const bw::digest digest = filter.hasher().digest(key_of(step));
    CHECK(digest.opaque == step.digest && filter.contains(digest) == (step.result == YES));
  }
}

void build(bw::filter_base&& filter, const golden_filter& golden) {
  filter.set_metadata(bytes_of(golden.metadata));
  for (std::size_t i = 0; i < golden.step_count; ++i) {
    const golden_step& step = golden.steps[i];
    if (step.operation == TURN) filter.turn();
    if (step.operation == START_CLOCK) filter.start_clock(step.duration, step.now);
    if (step.operation != INSERT && step.operation != REMOVE && step.operation != ADVANCE) continue;
    bw::status status;
    const bool answer = step.operation == INSERT   ? filter.insert(key_of(step), &status)
                        : step.operation == REMOVE ? filter.remove(key_of(step), &status)
                                                   : filter.advance(step.now, &status);
    CHECK(answer == (step.result == YES) && status.code() == step.status);
  }
  CHECK(has_file(filter, golden.file));
  probe(filter, golden);
}

void builds(const golden_filter& golden) {
  const bw::options options = options_of(golden);
  // An elastic filter may have been larger before its removals.
  const std::size_t peak = golden.geometry.kind == BLOOMWIRE_KIND_ELASTIC ? 1 << 16 : 0;
  std::vector<std::byte> memory(golden.file.len + peak);
  build(bw::filter(golden.geometry, options), golden);
  build(bw::filter::init(golden.geometry, options, memory), golden);
  build(bw::filter::init_with(parts_of(golden), golden.geometry, options, memory), golden);
  build(bw::fixed_filter<2048>(golden.geometry, options), golden);
  build(bw::fixed_filter<2048>(parts_of(golden), golden.geometry, options), golden);
}

void builds_static(const golden_filter& golden) {
  bw::builder builder(golden.geometry.rate, options_of(golden));
  for (const golden_step* step = golden.steps; step->operation != PROBE; ++step) {
    const auto numbers = [step] {
      return range(static_cast<int>(step->integer), static_cast<int>(step->end));
    };
    if (step->operation == INSERT) builder.insert(key_of(*step));
    if (step->operation == EXCLUDE) builder.exclude(key_of(*step));
    // A filter for text refuses even an empty batch of integers.
    if (step->integer == step->end) continue;
    if (step->operation == INSERT_RANGE) builder.insert_batch(numbers());
    if (step->operation == EXCLUDE_RANGE) builder.exclude_batch(numbers());
  }
  bw::filter filter = builder.build();
  filter.set_metadata(bytes_of(golden.metadata));
  CHECK(has_file(filter, golden.file));
}

void opens(const golden_filter& golden) {
  const auto secret = secret_of(golden);
  const bw::parts parts = parts_of(golden);
  const auto heap = bw::filter::from_bytes(bytes_of(golden.file), secret);
  auto file = heap.to_bytes();
  const auto read = [&](std::uint64_t offset, void* to, std::size_t len) {
    return offset + len <= file.size() && memcpy(to, file.data() + offset, len);
  };
  heap.save("golden.bloom");
  probe(heap, golden);
  probe(bw::filter::copy(heap), golden);
  probe(bw::filter::view(file, secret), golden);
  probe(bw::filter::view_with(parts, file, secret), golden);
  probe(bw::filter::view_unverified(file, secret), golden);
  probe(bw::filter::view_payload(heap.geometry(), options_of(golden), heap.payload()), golden);
  probe(bw::filter::resume(file, secret), golden);
  probe(bw::filter::resume_with(parts, file, secret), golden);
  probe(bw::filter::external(read, secret), golden);
  probe(bw::filter::external_with(parts, read, secret), golden);
  probe(bw::filter::load("golden.bloom", secret), golden);
  probe(bw::filter::map(std::string("golden.bloom"), secret), golden);
  probe(bw::filter::map_unverified("golden.bloom", secret), golden);
}

}  // namespace

int main() {
  for (const golden_filter& golden : golden_filters) {
    check_case = golden.name;
    builds(golden);
    opens(golden);
  }
  for (const golden_filter& golden : golden_static) {
    check_case = golden.name;
    builds_static(golden);
    opens(golden);
  }
  for (const golden_combination& golden : golden_combinations) {
    check_case = golden.name;
    const auto second = bw::filter::view(bytes_of(golden.second));
    CHECK(has_file(bw::filter::from_bytes(bytes_of(golden.first)) |= second, golden.both));
    CHECK(has_file(bw::filter::from_bytes(bytes_of(golden.first)) &= second, golden.common));
  }
}
