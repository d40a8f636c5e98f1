//! Two multiplications for a key of 8 bytes: a whole product with its halves folded together, then
//! a low one. With either alone, strided keys can reach several times the planned rate.

use super::function::{Function, Hashed, Keying};
use super::words::{GROUP, Lanes, Products, Scalar, words_of};

const A: u64 = 0x9e37_79b9_7f4a_7c15;
const B: u64 = 0xd134_2543_de82_ef95;

function!(Mix64);

#[inline(always)]
fn mix<C: Products>(cpu: C, seed: u64, key: C::W) -> C::W {
    // A raw seed, which is mostly 0, would leave small keys their structure.
    let mask = cpu.splat((seed ^ A).wrapping_mul(B));
    cpu.mul(cpu.mul_fold(cpu.xor(key, mask), cpu.splat(A)), cpu.splat(B))
}

impl Function for Mix64 {
    const KEY_LENGTH: u16 = 8;

    #[inline(always)]
    fn hash(keying: &Keying, bytes: &[u8]) -> u64 {
        mix(
            Scalar,
            keying.seed,
            u64::from_le_bytes(*bytes.first_chunk().unwrap_or(&[0; 8])),
        )
    }

    fn stream(keying: &Keying) -> impl core::hash::Hasher {
        Stream {
            seed: keying.seed,
            key: 0,
        }
    }

    #[inline(always)]
    fn side_by_side(
        cpu: impl Lanes + Products,
        keying: &Keying,
        keys: &[impl AsRef<[u8]>; GROUP],
    ) -> Option<Hashed> {
        let heads = words_of(keys)?;
        let hashes = cpu.unpack(mix(cpu, keying.seed, cpu.pack(heads)));
        Some(Hashed { hashes, heads })
    }
}

struct Stream {
    seed: u64,
    /// The last 8 bytes.
    key: u64,
}

impl core::hash::Hasher for Stream {
    fn write(&mut self, bytes: &[u8]) {
        self.key = (bytes.iter()).fold(self.key, |key, &byte| key >> 8 | u64::from(byte) << 56);
    }

    fn finish(&self) -> u64 {
        mix(Scalar, self.seed, self.key)
    }
}
