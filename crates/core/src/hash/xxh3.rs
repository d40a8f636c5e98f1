//! XXH3-64 for the key lengths that filters mostly see, written once over one word or a vector of
//! them. `xxhash-rust` does all other lengths, and the tests hold the two together.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::function::{FOLDED, Function, Hashed, Keying, lowercase, write_lowercase};
use super::words::{GROUP, Lanes, Products, Scalar, words_of};

function!(Xxh3);

impl Function for Xxh3 {
    #[inline(always)]
    fn hash(keying: &Keying, bytes: &[u8]) -> u64 {
        hash(bytes, keying.seed)
    }

    #[inline(always)]
    fn hash_cased(keying: &Keying, bytes: &[u8], fold: bool) -> u64 {
        if fold {
            of_lowercase(bytes, keying)
        } else {
            hash(bytes, keying.seed)
        }
    }

    fn stream(keying: &Keying) -> impl core::hash::Hasher {
        xxhash_rust::xxh3::Xxh3::with_seed(keying.seed)
    }

    #[inline(always)]
    fn side_by_side(
        cpu: impl Lanes + Products,
        keying: &Keying,
        keys: &[impl AsRef<[u8]>; GROUP],
    ) -> Option<Hashed> {
        if let Some(heads) = words_of(keys) {
            let ends = cpu.rotate(cpu.pack(heads), 32);
            let hashes = cpu.unpack(of_one_word(cpu, keying.seed, ends, 8));
            return Some(Hashed { hashes, heads });
        }
        let (mut lens, mut words) = ([0; GROUP], [[0; GROUP]; 4]);
        for (lane, key) in keys.iter().enumerate() {
            let key = Some(key.as_ref()).filter(|bytes| (9..=32).contains(&bytes.len()))?;
            lens[lane] = key.len() as u64;
            [
                words[0][lane],
                words[1][lane],
                words[2][lane],
                words[3][lane],
            ] = text_words(key)?;
        }
        let [a, b, c, d] = words;
        let words = [cpu.pack(a), cpu.pack(b), cpu.pack(c), cpu.pack(d)];
        let hashes = cpu.unpack(of_text(cpu, keying.seed, words, cpu.pack(lens)));
        Some(Hashed {
            hashes,
            heads: cpu.unpack(words[0]),
        })
    }
}

/// Out of line, because its buffers would weigh on the caller's stack frame.
#[inline(never)]
fn of_lowercase(bytes: &[u8], keying: &Keying) -> u64 {
    if bytes.len() <= FOLDED {
        return hash(lowercase(bytes, &mut [0; FOLDED]), keying.seed);
    }
    let mut state = Xxh3::stream(keying);
    write_lowercase(&mut state, bytes);
    core::hash::Hasher::finish(&state)
}

/// The first words of XXH3's default secret.
const SECRET: [u64; 7] = [
    0xbe4b_a423_396c_feb8,
    0x1cad_21f7_2c81_017c,
    0xdb97_9083_e96d_d4de,
    0x1f67_b3b7_a4a4_4072,
    0x78e5_c0cc_4ee6_79cb,
    0x2172_ffcc_7dd0_5a82,
    0x8e24_43f7_7446_08b8,
];

/// The hash of 4 to 8 bytes. `ends` has the first four above the last four.
#[inline(always)]
fn of_one_word<C: Products>(cpu: C, seed: u64, ends: C::W, len: u64) -> C::W {
    let seed = seed ^ u64::from((seed as u32).swap_bytes()) << 32;
    let factor = cpu.splat(0x9fb2_1c65_1e98_df25);
    let h = cpu.xor(ends, cpu.splat((SECRET[1] ^ SECRET[2]).wrapping_sub(seed)));
    let h = cpu.xor(h, cpu.xor(cpu.rotate(h, 49), cpu.rotate(h, 24)));
    let h = cpu.mul(h, factor);
    let h = cpu.xor(h, cpu.add(cpu.shift_right(h, 35), cpu.splat(len)));
    let h = cpu.mul(h, factor);
    cpu.xor(h, cpu.shift_right(h, 28))
}

#[inline(always)]
fn masks(seed: u64, a: u64, b: u64) -> [u64; 2] {
    [a.wrapping_add(seed), b.wrapping_sub(seed)]
}

#[inline(always)]
fn avalanche<C: Products>(cpu: C, h: C::W) -> C::W {
    let h = cpu.xor(h, cpu.shift_right(h, 37));
    let h = cpu.mul(h, cpu.splat(0x1656_6791_9e37_79f9));
    cpu.xor(h, cpu.shift_right(h, 32))
}

/// The words that 9 to 32 bytes are hashed from: the first, the one that ends by byte 16, the one
/// that starts 16 from the end (any, if the key is shorter), and the last.
#[inline(always)]
fn text_words(bytes: &[u8]) -> Option<[u64; 4]> {
    let word_to = |end: usize| Some(u64::from_le_bytes(*bytes.get(..end)?.last_chunk()?));
    let len = bytes.len();
    Some([
        word_to(8)?,
        word_to(len.min(16))?,
        word_to(len.checked_sub(8)?.max(8))?,
        word_to(len)?,
    ])
}

/// The hash of 9 to 32 bytes. XXH3 changes its method at 17, and real text falls on either side
/// at random, so this works out both and takes no branch.
#[inline(always)]
fn of_text<C: Products>(cpu: C, seed: u64, words: [C::W; 4], len: C::W) -> C::W {
    let short = masks(seed, SECRET[3] ^ SECRET[4], SECRET[5] ^ SECRET[6]);
    let (front, back) = (
        masks(seed, SECRET[0], SECRET[1]),
        masks(seed, SECRET[2], SECRET[3]),
    );
    let a = cpu.xor(
        words[0],
        cpu.by_length(len, cpu.splat(short[0]), cpu.splat(front[0])),
    );
    let b = cpu.xor(
        words[1],
        cpu.by_length(len, cpu.splat(short[1]), cpu.splat(front[1])),
    );
    let c = cpu.xor(words[2], cpu.splat(back[0]));
    let d = cpu.xor(words[3], cpu.splat(back[1]));
    let rest = cpu.by_length(
        len,
        cpu.add(cpu.add(cpu.swap_bytes(a), b), len),
        cpu.add(
            cpu.mul_fold(c, d),
            cpu.mul(len, cpu.splat(0x9e37_79b1_85eb_ca87)),
        ),
    );
    avalanche(cpu, cpu.add(cpu.mul_fold(a, b), rest))
}

#[inline(always)]
fn hash(bytes: &[u8], seed: u64) -> u64 {
    if !cfg!(target_pointer_width = "64") {
        return xxh3_64_with_seed(bytes, seed);
    }
    let half = |bytes: Option<&[u8; 4]>| u64::from(u32::from_le_bytes(*bytes.unwrap_or(&[0; 4])));
    match bytes.len() {
        len @ 9..=32 => of_text(
            Scalar,
            seed,
            text_words(bytes).unwrap_or_default(),
            len as u64,
        ),
        len @ 4..=8 => {
            let ends = half(bytes.first_chunk()) << 32 | half(bytes.last_chunk());
            of_one_word(Scalar, seed, ends, len as u64)
        }
        _ => of_any(bytes, seed),
    }
}

#[inline(never)]
fn of_any(bytes: &[u8], seed: u64) -> u64 {
    xxh3_64_with_seed(bytes, seed)
}
