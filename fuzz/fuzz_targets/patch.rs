//! Patches between any two files, and any instructions under a right header and CRC.

#![no_main]

use bloomwire::{Error, PatchFiles, Patcher, Stamp, Stamped, diff, patch};
use bloomwire_fuzz::seal;

/// Metadata, a stamp, and a payload as bytes with the number of zeros after each.
type Contents<'a> = (&'a [u8], Option<[u8; 128]>, Vec<(u8, u8)>);

libfuzzer_sys::fuzz_target!(|input: (Contents, Contents, u8, &[u8])| {
    let (old, new, piece, instructions) = (file(input.0), file(input.1), input.2, input.3);
    let made = diff(&old, &new).unwrap();
    assert!(made.len() <= new.len() + 128);
    assert_eq!(patch(&old, &made).unwrap(), new);
    let stamped = Stamped::read(&new).unwrap();
    assert_eq!(Stamp::of(&new), Ok(stamped.stamp()));
    assert_eq!(stamped.to_bytes().unwrap(), new);

    let kept = 32 + usize::from(piece) % (made.len() - 35);
    let mut crafted = [&made[..kept], instructions].concat();
    crafted.extend(crc32fast::hash(&crafted).to_le_bytes());
    let mut files = Files(&old, Vec::new());
    let mut patcher = Patcher::new();
    for piece in crafted.chunks(usize::from(piece) + 1) {
        let _ = patcher.feed(piece, &mut files);
    }
    match patcher.finish(&mut files) {
        Ok(_) => assert_eq!(files.1, new),
        Err(_) => assert!(files.1.len() < new.len()),
    }
});

/// A classic filter's file, at the places that docs/reference/format.md gives.
fn file((metadata, stamp, payload): Contents) -> Vec<u8> {
    let metadata = &metadata[..metadata.len().min(300)];
    let mut file = [b"BLMW\x01\x01\x01\0\x01", &[0; 55][..], metadata].concat();
    file.resize(file.len().next_multiple_of(64), 0);
    file.extend(stamp.iter().flatten());
    file[7] = 32 * u8::from(stamp.is_some());
    let start = file.len();
    for (byte, zeros) in payload {
        file.push(byte);
        file.resize(file.len() + usize::from(zeros.saturating_sub(128)), 0);
    }
    file.resize((file.len() + 1).next_multiple_of(8), 0);
    let len = (file.len() - start) as u64;
    file[16..22].copy_from_slice(&(8 * len).to_le_bytes()[..6]);
    file[22..24].copy_from_slice(&(metadata.len() as u16).to_le_bytes());
    file[24..30].copy_from_slice(&len.to_le_bytes()[..6]);
    seal(&mut file);
    file
}

/// The old file and the new. A read outside the old one panics.
struct Files<'a>(&'a [u8], Vec<u8>);

impl PatchFiles for Files<'_> {
    fn read_old(&mut self, offset: u64, buffer: &mut [u8]) -> Result<(), Error> {
        buffer.copy_from_slice(&self.0[offset as usize..][..buffer.len()]);
        Ok(())
    }

    fn write_new(&mut self, offset: u64, bytes: &[u8]) -> Result<(), Error> {
        assert!(offset == self.1.len() as u64 && bytes.len() <= 64);
        self.1.extend(bytes);
        Ok(())
    }
}
