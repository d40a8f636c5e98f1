//! SipHash-1-3, written once over one word or a vector of them.

use super::function::{Function, Hashed, Keying};
use super::words::{GROUP, Lanes, Products, Scalar, Words, tail};

function!(SipHash13);

#[inline(always)]
fn key(keying: &Keying) -> [u64; 2] {
    [keying.secret[0] ^ keying.seed, keying.secret[1]]
}

impl Function for SipHash13 {
    const TAKES_SECRET: bool = true;

    #[inline(always)]
    fn hash(keying: &Keying, bytes: &[u8]) -> u64 {
        hash(key(keying), bytes, false)
    }

    #[inline(always)]
    fn hash_cased(keying: &Keying, bytes: &[u8], fold: bool) -> u64 {
        hash(key(keying), bytes, fold)
    }

    fn stream(keying: &Keying) -> impl core::hash::Hasher {
        let [k0, k1] = key(keying);
        siphasher::sip::SipHasher13::new_with_keys(k0, k1)
    }

    #[inline(always)]
    fn side_by_side(
        cpu: impl Lanes + Products,
        keying: &Keying,
        keys: &[impl AsRef<[u8]>; GROUP],
    ) -> Option<Hashed> {
        Some(hash_group(cpu, key(keying), keys))
    }
}

const FINAL_ROUNDS: u32 = 3;

#[derive(Clone, Copy)]
struct State<C: Words> {
    cpu: C,
    v: [C::W; 4],
}

impl<C: Words> State<C> {
    #[inline(always)]
    fn new(cpu: C, [k0, k1]: [u64; 2]) -> Self {
        let v = [
            cpu.splat(k0 ^ u64::from_be_bytes(*b"somepseu")),
            cpu.splat(k1 ^ u64::from_be_bytes(*b"dorandom")),
            cpu.splat(k0 ^ u64::from_be_bytes(*b"lygenera")),
            cpu.splat(k1 ^ u64::from_be_bytes(*b"tedbytes")),
        ];
        Self { cpu, v }
    }

    /// Takes in `word` over some rounds.
    #[inline(always)]
    fn absorb(&mut self, word: C::W, mut rounds: u32) {
        let (cpu, [mut a, mut b, mut c, mut d]) = (self.cpu, self.v);
        d = cpu.xor(d, word);
        loop {
            a = cpu.add(a, b);
            b = cpu.xor(cpu.rotate(b, 13), a);
            c = cpu.add(c, d);
            d = cpu.xor(cpu.rotate(d, 16), c);
            a = cpu.add(cpu.rotate(a, 32), d);
            d = cpu.xor(cpu.rotate(d, 21), a);
            c = cpu.add(c, b);
            b = cpu.xor(cpu.rotate(b, 17), c);
            c = cpu.rotate(c, 32);
            rounds -= 1;
            if rounds == 0 {
                break;
            }
        }
        self.v = [cpu.xor(a, word), b, c, d];
    }

    /// Takes in the last word, which holds the length and the bytes left over.
    #[inline(always)]
    fn finish(&mut self, last: C::W) -> C::W {
        self.absorb(last, 1);
        self.mark_end();
        self.absorb(self.cpu.splat(0), FINAL_ROUNDS);
        self.output()
    }

    #[inline(always)]
    fn mark_end(&mut self) {
        self.v[2] = self.cpu.xor(self.v[2], self.cpu.splat(0xff));
    }

    #[inline(always)]
    fn output(&self) -> C::W {
        let (cpu, [a, b, c, d]) = (self.cpu, self.v);
        cpu.xor(cpu.xor(a, b), cpu.xor(c, d))
    }
}

/// A word with its ASCII capitals made small.
#[inline]
fn lowercase(word: u64) -> u64 {
    const EACH: u64 = u64::MAX / 255;
    let ascii = word & (0x7f * EACH);
    let from_a = ascii + (0x80 - b'A' as u64) * EACH;
    let past_z = ascii + (0x7f - b'Z' as u64) * EACH;
    word | (from_a & !past_z & !word & (0x80 * EACH)) >> 2
}

#[inline(always)]
fn hash(key: [u64; 2], message: &[u8], ignore_case: bool) -> u64 {
    let fold = |word| if ignore_case { lowercase(word) } else { word };
    let mut state = State::new(Scalar, key);
    if cfg!(target_os = "none") {
        // One loop for every step, so that flash holds fewer copies of the round.
        let mut rest = Some(message);
        loop {
            let (word, rounds) = if let Some(bytes) = rest {
                let whole = bytes.split_first_chunk();
                rest = whole.map(|(_, rest)| rest);
                let (word, len) = match whole {
                    Some((word, _)) => (u64::from_le_bytes(*word), 0),
                    None => (tail(bytes), message.len() as u64),
                };
                (fold(word) | len << 56, 1)
            } else {
                state.mark_end();
                (0, FINAL_ROUNDS)
            };
            state.absorb(word, rounds);
            if rounds == FINAL_ROUNDS {
                return state.output();
            }
        }
    }
    for word in message.as_chunks().0 {
        state.absorb(fold(u64::from_le_bytes(*word)), 1);
    }
    state.finish(fold(tail(message)) | (message.len() as u64) << 56)
}

/// Hashes messages of any lengths side by side. A lane whose words have run out keeps its
/// state until all can finish together.
#[inline(always)]
fn hash_group<C: Lanes>(cpu: C, key: [u64; 2], messages: &[impl AsRef<[u8]>; GROUP]) -> Hashed {
    let (mut counts, mut lasts, mut steps) = ([0; GROUP], [0; GROUP], 0);
    for lane in 0..GROUP {
        let message = messages[lane].as_ref();
        counts[lane] = message.len() as u64 / 8;
        lasts[lane] = cpu.tail(message) | (message.len() as u64) << 56;
        steps = steps.max(message.len() / 8);
    }
    let (mut state, mut heads) = (State::new(cpu, key), cpu.pack(lasts));
    for step in 0..steps {
        let mut words = [0; GROUP];
        for lane in 0..GROUP {
            let word = messages[lane].as_ref().as_chunks().0.get(step);
            words[lane] = u64::from_le_bytes(*word.unwrap_or(&[0; 8]));
        }
        if step == 0 {
            heads = cpu.select_less(cpu.splat(0), cpu.pack(counts), cpu.pack(words), heads);
        }
        let mut next = state;
        next.absorb(cpu.pack(words), 1);
        for (old, new) in state.v.iter_mut().zip(next.v) {
            *old = cpu.select_less(cpu.splat(step as u64), cpu.pack(counts), new, *old);
        }
    }
    Hashed {
        hashes: cpu.unpack(state.finish(cpu.pack(lasts))),
        heads: cpu.unpack(heads),
    }
}
