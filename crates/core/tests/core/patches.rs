use bloomwire::{Error, Filter, Hasher, Kind, PatchFiles, Patcher, diff, patch, plan};

use crate::*;

fn file(kind: Kind, capacity: u64, keys: std::ops::Range<u64>, metadata: &[u8]) -> Vec<u8> {
    let mut filter = holding(kind, xxh3(), capacity, 0.01, &Vec::from_iter(keys));
    filter.set_metadata(metadata).unwrap();
    filter.to_bytes().unwrap()
}

/// Holds the patcher to what `PatchFiles` promises.
struct Strict<'a> {
    old: &'a [u8],
    new: Vec<u8>,
    calls_left: usize,
}

impl<'a> Strict<'a> {
    fn new(old: &'a [u8]) -> Self {
        Self {
            old,
            new: Vec::new(),
            calls_left: usize::MAX,
        }
    }

    fn call(&mut self) -> Result<(), Error> {
        self.calls_left = self.calls_left.checked_sub(1).ok_or(Error::Io(5))?;
        Ok(())
    }

    fn apply(&mut self, patch: &[u8], piece: usize) -> Result<u64, Error> {
        let mut patcher = Patcher::new();
        // Errors stick, so looking only at the last is enough.
        for piece in patch.chunks(piece) {
            let _ = patcher.feed(piece, self);
            assert!(self.new.len() as u64 <= patcher.new_len().unwrap_or(0));
        }
        patcher.finish(self)
    }
}

impl PatchFiles for Strict<'_> {
    fn read_old(&mut self, offset: u64, buffer: &mut [u8]) -> Result<(), Error> {
        assert!((1..=64).contains(&buffer.len()));
        buffer.copy_from_slice(&self.old[offset as usize..][..buffer.len()]);
        self.call()
    }

    fn write_new(&mut self, offset: u64, bytes: &[u8]) -> Result<(), Error> {
        assert!(offset == self.new.len() as u64 && offset.is_multiple_of(64));
        assert!((1..=64).contains(&bytes.len()));
        self.call()?;
        self.new.extend(bytes);
        Ok(())
    }
}

#[test]
fn any_file_becomes_any_other_within_the_bound() {
    let mut random = fastrand::Rng::with_seed(18);
    let mut files = Vec::new();
    for &kind in Kind::ALL {
        for (capacity, keys) in [(1, 1), (700, 0), (700, 60), (700, 650), (700, 3000)] {
            let metadata_len = random.choice([0, 0, 1, 20, 63, 64, 65, 300]).unwrap();
            let metadata: Vec<_> = (0..metadata_len).map(|_| random.u8(..)).collect();
            files.push(file(kind, capacity, 0..keys, &metadata));
        }
    }
    for old in &files {
        for new in &files {
            let made = diff(old, new).unwrap();
            assert!(made.len() <= new.len() + 128);
            assert!(old != new || made.len() <= 56);
            let mut strict = Strict::new(old);
            let piece = random.choice([1, 2, 7, 64, 1000]).unwrap();
            assert_eq!(strict.apply(&made, piece), Ok(new.len() as u64));
            assert_eq!(&strict.new, new);
        }
    }
}

#[test]
fn blocks_that_just_qualify_as_flips_do_not_swell_a_patch() {
    let old = sized(Kind::Classic, 512 * 400, 1).to_bytes().unwrap();
    for flips in 30..70 {
        let mut new = old.clone();
        for (index, block) in new[64..].chunks_mut(64).enumerate() {
            let bits = if index % 2 == 0 { flips } else { 512 };
            let far_apart = [128, 256, 384, 511].into_iter().chain(0..512);
            (far_apart.take(bits)).for_each(|bit| block[bit / 8] |= 1 << (bit % 8));
        }
        let body = crc32fast::hash(&new[64..]);
        new[56..60].copy_from_slice(&body.to_le_bytes());
        seal(&mut new[..64]);
        let made = diff(&old, &new).unwrap();
        assert!(made.len() <= new.len() + 128, "{flips}");
        assert_eq!(patch(&old, &made).unwrap(), new);
    }
}

#[test]
fn a_changed_key_of_a_blocked_filter_costs_at_most_16_bytes() {
    for (capacity, held) in [(100, 100), (100_000, 100_000), (1_000_000, 1000)] {
        let old = file(Kind::Blocked, capacity, 0..held, b"");
        for (removed, added) in [(0, 0), (0, 1), (1, 0), (5, 5), (50, 100), (0, 20_000)] {
            let keys = removed..held + added;
            let new = file(Kind::Blocked, capacity, keys, b"deny list of 2031-05-17");
            for (from, to) in [(&old, &new), (&new, &old)] {
                let made = diff(from, to).unwrap();
                assert!(made.len() as u64 <= 16 * (removed + added) + 128);
                assert_eq!(&patch(from, &made).unwrap(), to);
            }
        }
    }
}

/// Two files, and a patch that has every instruction.
fn example() -> [Vec<u8>; 3] {
    let old = file(Kind::Classic, 200, 0..100, b"");
    let new = file(Kind::Classic, 200, 1..102, b"v2");
    let made = diff(&old, &new).unwrap();
    [old, new, made]
}

#[test]
fn a_damaged_or_cut_patch_is_refused_and_never_completes_the_file() {
    let [old, new, made] = example();
    let refusal = |bad: &[u8]| {
        let mut strict = Strict::new(&old);
        let error = strict.apply(bad, 5).unwrap_err();
        assert!(strict.new.len() < new.len());
        error
    };
    for bit in 0..made.len() * 8 {
        let mut bad = made.clone();
        bad[bit / 8] ^= 1 << (bit % 8);
        let expected = match bit / 8 {
            0..4 => Error::NotAPatch,
            4 => Error::UnknownVersion(bad[4]),
            _ => Error::DamagedPatch,
        };
        assert_eq!(refusal(&bad), expected, "bit {bit}");
    }
    for len in 0..made.len() {
        assert_eq!(refusal(&made[..len]), Error::DamagedPatch);
    }
    assert_eq!(refusal(&made.repeat(2)), Error::DamagedPatch);
    assert_eq!(refusal(&new), Error::NotAPatch);
}

#[test]
fn the_wrong_base_is_refused_before_any_write() {
    let [old, new, made] = example();
    // The same bits under another header: one CRC of the whole file cannot tell these apart.
    let mut reseeded = old.clone();
    reseeded[48] ^= 1;
    let damaged = reseeded.clone();
    seal(&mut reseeded[..64]);
    assert_eq!(crc32fast::hash(&reseeded), crc32fast::hash(&old));
    for (base, error) in [
        (new, Error::AlreadyApplied),
        (reseeded, Error::WrongBase),
        (damaged, Error::WrongBase),
        (file(Kind::Classic, 200, 0..99, b""), Error::WrongBase),
        (vec![0xff; 64], Error::WrongBase),
    ] {
        let mut strict = Strict::new(&base);
        assert_eq!(strict.apply(&made, 3), Err(error));
        assert!(strict.new.is_empty());
    }
}

#[test]
fn a_damaged_base_gives_no_file_and_no_patch() {
    let [old, new, made] = example();
    for at in 64..old.len() {
        let mut bad = old.clone();
        bad[at] ^= 16;
        assert_eq!(patch(&bad, &made), Err(Error::PayloadChecksum));
        assert_eq!(diff(&bad, &new), Err(Error::PayloadChecksum));
        assert_eq!(diff(&new, &bad), Err(Error::PayloadChecksum));
        assert_eq!(patch(&old[..at], &made), Err(Error::Truncated));
        assert_eq!(diff(&old[..at], &new), Err(Error::Truncated));
    }
    assert_eq!(diff(&old, &made), Err(Error::NotAFilter));
}

#[test]
fn a_failed_read_or_write_is_the_error() {
    let [old, _, made] = example();
    let mut strict = Strict::new(&old);
    strict.apply(&made, 9).unwrap();
    for calls_left in 0..usize::MAX - strict.calls_left {
        let mut strict = Strict::new(&old);
        strict.calls_left = calls_left;
        assert_eq!(strict.apply(&made, 9), Err(Error::Io(5)));
    }
}

#[test]
fn instructions_with_a_right_crc_still_make_only_the_named_file() {
    let ([old, new, made], mut random) = (example(), fastrand::Rng::with_seed(1));
    for _ in 0..20_000 {
        let mut crafted = made.clone();
        let at = random.usize(32..made.len() - 4);
        let end = random.usize(at..made.len() - 4).min(at + 2);
        let bytes = (0..random.usize(..12)).map(|_| random.u8(..) | random.u8(..) & 0x80);
        crafted.splice(at..end, bytes);
        seal(&mut crafted);
        let mut strict = Strict::new(&old);
        assert!(strict.apply(&crafted, 64).is_err() || strict.new == new);
    }
}

#[test]
fn a_patch_needs_no_secret() {
    let hasher = Hasher::default().with_secret(&SECRET).unwrap();
    let filter = Filter::create(plan(Kind::Blocked, 100, 0.01).unwrap(), hasher).unwrap();
    let old = filter.to_bytes().unwrap();
    let new = with_keys(filter, 0..3).to_bytes().unwrap();
    assert_eq!(patch(&old, &diff(&old, &new).unwrap()).unwrap(), new);
}

/// Written from `docs/reference/updates.md` alone, so that the format cannot drift from it.
#[test]
fn a_patch_written_by_the_manual_applies() {
    let old = sized(Kind::Classic, 256, 1).to_bytes().unwrap();
    let mut new = old.clone();
    new[22] = 2;
    new.splice(64..64, *b"v2");
    new.splice(66..66, [0; 62]);
    new[128] = 0b101;
    new[153] = 1;
    let body = crc32fast::hash(&new[64..]);
    new[56..60].copy_from_slice(&body.to_le_bytes());
    seal(&mut new[..64]);

    let start = b"BLMP\x01\0\xa0\0\0\0\0\0";
    let mut made = [start, &old[56..64], &new[56..64], &[0; 4]].concat();
    seal(&mut made);
    made.extend([0x82, 0x00, 0x81, 0x32, 0]); // copy 64, and flip bit 177
    made.extend([0x0a, b'v', b'2']); // 2 literal bytes
    made.extend([0x81, 0x79, 0]); // 62 zeros
    made.extend([0x82, 0x03]); // seek to 64
    made.extend([0x81, 0x00, 1, 2, 0x81, 0x46, 0]); // copy 32, and flip bits 0, 2 and 200
    made.extend([0; 4]);
    seal(&mut made);
    assert_eq!(patch(&old, &made).unwrap(), new);
    assert_eq!(diff(&old, &new).unwrap(), made);
}

/// Makes the last four bytes the CRC of the rest.
fn seal(bytes: &mut [u8]) {
    let (rest, crc) = bytes.split_last_chunk_mut().unwrap();
    *crc = crc32fast::hash(rest).to_le_bytes();
}

#[test]
fn instructions_that_stop_short_under_a_right_crc_are_damage() {
    let [old, new] = [0..0, 0..200].map(|keys| file(Kind::Classic, 200, keys, b""));
    let made = diff(&old, &new).unwrap();
    for len in 36..made.len() {
        let mut short = made[..len].to_vec();
        seal(&mut short);
        assert_eq!(patch(&old, &short), Err(Error::DamagedPatch), "{len}");
    }
}

#[test]
fn a_block_is_copied_unless_zeros_save_over_16_flips() {
    let with_bits = |bits: usize| {
        let geometry = *sized(Kind::Classic, 512, 1).geometry();
        let mut payload = [0; 64];
        payload[..bits].fill(1);
        let view = Filter::view_payload(geometry, xxh3(), &payload);
        view.unwrap().to_bytes().unwrap()
    };
    // The header is a copy of 64 bytes with no flips, and the payload needs no seek.
    for (bits, rest) in [
        (16, [&[0x82, 0x00, 1][..], &[8; 15], &[0]].concat()),
        (17, vec![0x82, 0x01, 0]),
    ] {
        let mut made: Vec<u8> = Vec::new();
        let len = bloomwire::diff_to(&with_bits(bits), &with_bits(0), |piece| {
            made.extend(piece);
            Ok(())
        });
        assert_eq!(len, Ok(made.len() as u64));
        assert_eq!(
            made[32..made.len() - 4],
            [&[0x82, 0x00, 0], &rest[..]].concat()
        );
    }
}
