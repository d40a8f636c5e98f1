//! RocksDB's key hash: a preview of XXH3 that it froze, and that released XXH3 does not match.

use xxhash_rust::const_xxh3::const_custom_default_secret;

const P1: u64 = 0x9e37_79b1_85eb_ca87;
const P2: u64 = 0xc2b2_ae3d_27d4_eb4f;
const P3: u64 = 0x1656_67b1_9e37_79f9;
const P4: u64 = 0x85eb_ca77_c2b2_ae63;
const P5: u64 = 0x27d4_eb2f_1656_67c5;
const Q1: u64 = 0x9e37_79b1;
const Q2: u64 = 0x85eb_ca77;
const Q3: u64 = 0xc2b2_ae3d;
/// The secret is the one part that the release kept.
static SECRET: [u8; 192] = const_custom_default_secret(0);

fn read<const N: usize>(bytes: &[u8], at: usize) -> u64 {
    let mut word = [0; 8];
    word[..N].copy_from_slice(&bytes[at..at + N]);
    u64::from_le_bytes(word)
}

fn secret(at: usize) -> u64 {
    read::<8>(&SECRET, at)
}

fn folded_product(x: u64, y: u64) -> u64 {
    let product = u128::from(x) * u128::from(y);
    product as u64 ^ (product >> 64) as u64
}

/// Adds the terms to `start`, and spreads the sum over all bits.
fn finish(start: u64, terms: impl IntoIterator<Item = u64>) -> u64 {
    let sum = terms.into_iter().fold(start, u64::wrapping_add);
    let h = (sum ^ (sum >> 37)).wrapping_mul(P3);
    h ^ (h >> 32)
}

pub(super) fn hash64(key: &[u8]) -> u64 {
    let n = key.len();
    let start = (n as u64).wrapping_mul(P1);
    let keyed = |at, secret_at| read::<8>(key, at) ^ secret(secret_at);
    let mix = |at, secret_at| folded_product(keyed(at, secret_at), keyed(at + 8, secret_at + 8));
    match n {
        0 => folded_product(secret(0), P2),
        1..=3 => {
            let word = u32::from_le_bytes([key[0], key[n / 2], key[n - 1], n as u8]);
            finish(
                (u64::from(word) ^ read::<4>(&SECRET, 0)).wrapping_mul(P1),
                [],
            )
        }
        4..=8 => {
            let x = (read::<4>(key, 0) | read::<4>(key, n - 4) << 32) ^ secret(0);
            let y = (x ^ (x >> 51)).wrapping_mul(Q1).wrapping_add(n as u64);
            finish((y ^ (y >> 47)).wrapping_mul(P2), [])
        }
        9..=16 => {
            let (x, y) = (keyed(0, 0), keyed(n - 8, 8));
            finish(n as u64, [x, y, folded_product(x, y)])
        }
        17..=128 => {
            let from_both_ends = |i| [mix(16 * i, 32 * i), mix(n - 16 - 16 * i, 32 * i + 16)];
            finish(start, (0..n.div_ceil(32)).flat_map(from_both_ends))
        }
        129..=240 => {
            let head = finish(start, (0..8).map(|i| mix(16 * i, 16 * i)));
            let middle = (8..n / 16).map(|i| mix(16 * i, 16 * i - 125));
            finish(head, middle.chain([mix(n - 16, 119)]))
        }
        _ => {
            let lanes = long_lanes(key);
            let keyed_lane = |lane: usize| lanes[lane] ^ secret(11 + 8 * lane);
            finish(
                start,
                (0..4).map(|i| folded_product(keyed_lane(2 * i), keyed_lane(2 * i + 1))),
            )
        }
    }
}

/// Runs a key of over 240 bytes through eight accumulators, 64 bytes at a time.
fn long_lanes(key: &[u8]) -> [u64; 8] {
    let mut lanes = [Q3, P1, P2, P3, P4, Q2, P5, Q1];
    for (index, lane) in lanes.iter_mut().enumerate() {
        let offset = 8 * index;
        let absorb = |lane: u64, at: usize, secret_at: usize| {
            let data = read::<8>(key, at + offset);
            let keyed = data ^ secret(secret_at + offset);
            lane.wrapping_add(data)
                .wrapping_add(u64::from(keyed as u32) * (keyed >> 32))
        };
        for stripe in 0..key.len() / 64 {
            *lane = absorb(*lane, 64 * stripe, 8 * (stripe % 16));
            if stripe % 16 == 15 {
                *lane = (*lane ^ (*lane >> 47) ^ secret(128 + offset)).wrapping_mul(Q1);
            }
        }
        if !key.len().is_multiple_of(64) {
            *lane = absorb(*lane, key.len() - 64, 121);
        }
    }
    lanes
}

#[cfg(test)]
mod tests {
    #[test]
    fn matches_the_hashes_that_rocksdb_gave() {
        let vectors = include_str!("../../tests/fixtures/rocksdb/hash64.tsv");
        assert!(vectors.lines().count() > 250);
        for line in vectors.lines() {
            let (length, expected) = line.split_once('\t').unwrap();
            let key: Vec<u8> = (0..251).cycle().take(length.parse().unwrap()).collect();
            assert_eq!(
                format!("{:016x}", super::hash64(&key)),
                expected,
                "length {length}"
            );
        }
    }
}
