//! A file with a journal after it, whose CRC is right whatever it says.

#![no_main]

use std::fs;
use std::os::fd::AsRawFd;

use arbitrary::Arbitrary;
use bloomwire::{Filter, Geometry, Hasher, Kind, MappedMut};
use bloomwire_fuzz::{on_disk, seal, within};

const KEYS: [u64; 3] = [1, 2, 3];

#[derive(Arbitrary, Debug)]
struct Input<'a> {
    is_blocked: bool,
    cells: u16,
    metadata_len: u8,
    /// Offsets in the file, and the bits to set there.
    changes: Vec<(Offset, u64)>,
    /// In place of the true count of changes, and of the true CRCs.
    count: Option<u64>,
    crcs: Option<[u8; 8]>,
    cut: Option<u8>,
    after: &'a [u8],
}

#[derive(Arbitrary, Debug)]
enum Offset {
    Word(u16),
    Any(u64),
}

libfuzzer_sys::fuzz_target!(|input: Input<'_>| {
    let old = input.file();
    let (journal, new) = input.journal(&old);
    let limit = 16 * journal.len() + (256 << 10);
    on_disk(&[&old[..], &journal].concat(), |file| {
        let path = format!("/dev/fd/{}", file.as_raw_fd());
        // SAFETY: nothing else writes to the file.
        let outcome = within(limit, || unsafe { MappedMut::mend(&path) });
        let mended = fs::read(&path).unwrap();
        let start = 64 + usize::from(input.metadata_len).next_multiple_of(64);
        assert!(mended[..56] == old[..56] && mended[64..start] == old[64..start]);
        assert!((start..old.len()).all(|at| old[at] & !mended[at] == 0));
        if let Some(new) = new {
            assert!(outcome == Ok(true) && mended == new);
        }
        if outcome.is_ok() {
            let mut expected = Filter::from_bytes(&mended, None).unwrap();
            // SAFETY: the same.
            let mut mapped = unsafe { MappedMut::open(&path, None) }.unwrap();
            assert!(KEYS.iter().all(|key| mapped.contains(key)));
            assert_eq!(mapped.insert("more"), expected.insert("more"));
            mapped.commit().unwrap();
            assert!(fs::read(&path).unwrap() == expected.to_bytes().unwrap());
        }
    });
});

impl Input<'_> {
    fn file(&self) -> Vec<u8> {
        let (kind, cells) = match (self.is_blocked, u64::from(self.cells) + 1) {
            (true, cells) => (Kind::Blocked, cells.next_multiple_of(512)),
            (false, cells) => (Kind::Classic, cells),
        };
        let geometry = Geometry::new(kind, cells, 4, 0, 0, 0.0).unwrap();
        let mut filter = Filter::create(geometry, Hasher::default()).unwrap();
        filter.insert_batch(&KEYS).unwrap();
        let metadata = vec![7; self.metadata_len.into()];
        filter.set_metadata(&metadata).unwrap();
        filter.to_bytes().unwrap()
    }

    /// The journal that docs/reference/format.md describes, and the file that it must give if it is sound.
    fn journal(&self, old: &[u8]) -> (Vec<u8>, Option<Vec<u8>>) {
        let start = 64 + usize::from(self.metadata_len).next_multiple_of(64);
        let (mut new, mut changes) = (old.to_vec(), Vec::new());
        let mut is_sound = self.count.is_none() && self.crcs.is_none() && self.cut.is_none();
        for (offset, bits) in &self.changes {
            let offset = match *offset {
                Offset::Word(word) => {
                    let at = start + 8 * usize::from(word) % (old.len() - start);
                    let bytes = new[at..].iter_mut().zip(bits.to_le_bytes());
                    bytes.for_each(|(byte, bits)| *byte |= bits);
                    at as u64
                }
                Offset::Any(offset) => {
                    is_sound = false;
                    offset
                }
            };
            changes.extend([offset, *bits].map(u64::to_le_bytes).as_flattened());
        }
        seal(&mut new);

        let count = self.count.unwrap_or(self.changes.len() as u64);
        let crcs = self.crcs.as_ref().map_or(&new[56..64], |crcs| crcs);
        let front = [b"BLMWJRNL", &old[56..64], crcs, &count.to_le_bytes()];
        let mut journal = [front.concat(), changes].concat();
        journal.extend(crc32fast::hash(&journal).to_le_bytes());
        journal.truncate(self.cut.map_or(usize::MAX, usize::from));
        journal.extend(self.after);
        (journal, is_sound.then_some(new))
    }
}
