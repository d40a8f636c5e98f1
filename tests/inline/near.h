/* From `bloomwire plan`: a classic filter for 16 keys at a rate of 0.773%. */
#define NEAR_KIND BLOOMWIRE_KIND_CLASSIC
#define NEAR_CELLS 168u
#define NEAR_HASHES 7u
#define NEAR_GENERATIONS 0u
#define NEAR_CAPACITY 16u
#define NEAR_RATE 0.007729125272519563
#define NEAR_RATE_BITS 0x3f7fa893445ac2fdu
#define NEAR_BYTES 24u
#define NEAR_BARE_BYTES 21u
