/* Static filters and exact lists: from a builder, and from pieces as a cluster makes them. */

#include "filters.h"

static bloomwire_filter built(void) {
  bloomwire_builder builder;
  bloomwire_digest conflict;
  bloomwire_filter filter;
  OK(bloomwire_builder_create(&builder, 0.25, NULL));
  OK(bloomwire_builder_spill_to(&builder, ".", 1 << 20));
  OK(bloomwire_builder_insert(&builder, "ada", 3));
  STATUS(0, bloomwire_builder_conflict(&builder, &conflict));
  OK(bloomwire_builder_build(&builder, &filter));
  STATUS(0, bloomwire_is_exact(&filter));

  bloomwire_filter exact;
  bloomwire_hasher hasher;
  bloomwire_digest member, stranger;
  OK(bloomwire_hasher_of(&hasher, &filter));
  OK(bloomwire_hasher_digest(&hasher, "ada", 3, &member));
  OK(bloomwire_hasher_digest_u64(&hasher, 1, &stranger));
  OK(bloomwire_builder_insert_digest(&builder, member));
  OK(bloomwire_builder_exclude_digest(&builder, stranger));
  OK(bloomwire_builder_exclude_u64(&builder, 2));
  for (uint8_t key = 0; key < 100; key++) OK(bloomwire_builder_exclude(&builder, &key, 1));
  OK(bloomwire_builder_build(&builder, &exact));
  STATUS(1, bloomwire_is_exact(&exact));
  MAYBE(bloomwire_contains(&exact, "ada", 3));
  for (uint8_t key = 0; key < 100; key++) ABSENT(bloomwire_contains(&exact, &key, 1));
  CHECK(found_in_range(&exact, 1, 3) == 0);
  FAILS(IMMUTABLE, bloomwire_insert(&exact, "bob", 3));
  bloomwire_free(&exact);

  FAILS(CONFLICT, bloomwire_builder_exclude(&builder, "ada", 3));
  STATUS(1, bloomwire_builder_conflict(&builder, &conflict));
  MAYBE(bloomwire_contains_digest(&filter, conflict));
  bloomwire_builder_free(&builder);
  return filter;
}

static void one_round_gives_the_same_file(const bloomwire_filter *wanted) {
  const bloomwire_round round = {sizeof round, 0, 0.25, 1, 0, 0};
  bloomwire_hasher hasher;
  bloomwire_digest digest;
  bloomwire_filter joined;
  uint32_t count, index;
  uint8_t buffer[4096];
  bloomwire_slice piece = {buffer, 0};
  OK(bloomwire_hasher_of(&hasher, wanted));
  OK(bloomwire_hasher_digest(&hasher, "ada", 3, &digest));
  OK(bloomwire_round_pieces(&round, &count));
  OK(bloomwire_round_assign(&round, &digest, 1, &index));
  CHECK(count == 1 && index == 0);
  OK(bloomwire_round_solve(&round, index, &digest, 1, NULL, 0, buffer, sizeof buffer, &piece.len));
  OK(bloomwire_round_join(&joined, &round, wanted, &piece, 1));
  CHECK(same_file(&joined, wanted));
  bloomwire_free(&joined);
}

static void an_amendment_swaps_two_keys(const bloomwire_filter *old) {
  bloomwire_builder builder;
  bloomwire_filter next, external;
  bloomwire_amendment amendment = {sizeof amendment, 0, 0, 0, 0};
  STATUS(0, bloomwire_get_amendment(old, &amendment));
  OK(bloomwire_builder_create_amending(&builder, old));
  OK(bloomwire_builder_insert(&builder, "bob", 3));
  OK(bloomwire_builder_exclude(&builder, "ada", 3));
  OK(bloomwire_builder_build(&builder, &next));
  bloomwire_builder_free(&builder);
  STATUS(1, bloomwire_get_amendment(&next, &amendment));
  CHECK(amendment.changes > 0 && amendment.dropped == 0 && amendment.outgrown);

  block file = file_of(&next);
  OK(bloomwire_external_with(&external, bloomwire_use_static(), bloomwire_use_siphash13(),
                             read_block, &file, NULL));
  MAYBE(bloomwire_contains(&external, "bob", 3));
  ABSENT(bloomwire_contains(&external, "ada", 3));
  free(file.data);
  bloomwire_free(&next);
}

int main(void) {
  bloomwire_filter filter = built(), external;
  one_round_gives_the_same_file(&filter);
  an_amendment_swaps_two_keys(&filter);
  block file = file_of(&filter);
  OK(bloomwire_external_with(&external, bloomwire_use_static(), bloomwire_use_siphash13(),
                             read_block, &file, NULL));
  MAYBE(bloomwire_contains(&external, "ada", 3));
  free(file.data);
  bloomwire_free(&filter);
  return 0;
}
