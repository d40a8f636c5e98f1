/* From `bloomwire plan`: a window filter for 256 keys at a rate of 0.1%. */
#define RECENT_KIND BLOOMWIRE_KIND_WINDOW
#define RECENT_CELLS 1536u
#define RECENT_HASHES 11u
#define RECENT_GENERATIONS 4u
#define RECENT_CAPACITY 256u
#define RECENT_RATE 0.001
#define RECENT_RATE_BITS 0x3f50624dd2f1a9fcu
#define RECENT_BYTES 832u
