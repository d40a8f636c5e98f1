//! Refuses data that is plainly not text, wherever in a source it starts.

use std::io::{self, Read};

use memchr::memchr_iter;

use super::ahead::Ahead;

/// Each run of this many bytes is judged alone, so that rare stray bytes never add up.
const BLOCK: u64 = 4096;
/// Enough of a file's start to tell its format by.
const START: usize = 1024;

pub struct Guard {
    input: Ahead,
    name: String,
    start: Vec<u8>,
    offset: u64,
    signs: Signs,
}

/// What the current block has shown.
#[derive(Default)]
struct Signs {
    /// One bit for each different control character.
    controls: u32,
    nuls: u32,
    after_nul: Option<u64>,
    has_nul_pair: bool,
    /// Whether it has a byte that UTF-8 never uses.
    has_stray: bool,
}

/// Leaves out the controls that text has: bell, backspace, white space and escape.
fn is_control(byte: u8) -> bool {
    byte < 0x20 && !matches!(byte, 0x07..=0x0d | 0x1b)
}

impl Signs {
    /// `offset` is where `bytes` start in their source.
    fn note(&mut self, bytes: &[u8], offset: u64) {
        for at in memchr_iter(0, bytes).map(|at| offset + at as u64) {
            self.nuls += 1;
            self.has_nul_pair |= self.after_nul.replace(at + 1) == Some(at);
        }
        // A short file may have too few NULs to go by. Whole blocks of noise never do.
        if offset < BLOCK {
            for &byte in bytes {
                self.controls |= u32::from(is_control(byte)) << (byte & 31);
                self.has_stray |= matches!(byte, 0xc0 | 0xc1 | 0xf5..);
            }
        }
    }

    /// Formats have runs of zeros, and compressed or encrypted data has every byte.
    fn are_binary(&self) -> bool {
        let too_many = if self.has_stray { 3 } else { 8 };
        self.has_nul_pair || self.nuls >= 8 || self.controls.count_ones() >= too_many
    }
}

impl Guard {
    pub fn new(input: Ahead, name: &str) -> Self {
        Self {
            input,
            name: name.to_ascii_lowercase(),
            start: Vec::new(),
            offset: 0,
            signs: Signs::default(),
        }
    }

    fn refusal(&mut self) -> io::Error {
        if self.offset > BLOCK {
            return io::Error::other(format!(
                "binary data starts before byte {}; if its lines are keys all the same, pass \
                 --binary",
                self.offset
            ));
        }
        // A failure here only makes the message vaguer.
        let wanted = (START - self.start.len()) as u64;
        let _ = (&mut self.input).take(wanted).read_to_end(&mut self.start);
        io::Error::other(format!("this is {}", describe(&self.start, &self.name)))
    }
}

impl Read for Guard {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(out)?;
        let mut rest = &out[..count];
        let wanted = START - self.start.len();
        self.start.extend_from_slice(&rest[..count.min(wanted)]);
        while !rest.is_empty() {
            let used = self.offset % BLOCK;
            if used == 0 {
                self.signs = Signs::default();
            }
            let block;
            (block, rest) = rest.split_at(rest.len().min((BLOCK - used) as usize));
            self.signs.note(block, self.offset);
            self.offset += block.len() as u64;
            if self.signs.are_binary() {
                return Err(self.refusal());
            }
        }
        Ok(count)
    }
}

/// The magic number, and then the first field of a page's header or of the footer, or the length
/// of an encrypted one.
pub fn is_parquet(start: &[u8]) -> bool {
    start.starts_with(b"PAR1\x15")
        || matches!(start, [b'P', b'A', b'R', b'1' | b'E', _, _, 0, 0, ..])
}

/// Says what a binary file is, and what to do with it.
fn describe(start: &[u8], name: &str) -> String {
    if start.starts_with(b"BLMW") {
        return "a filter, not a list of keys; `merge` combines filters".into();
    }
    if name.ends_with(".sst") || name.ends_with(".ldb") {
        return "an SST file, not a list of keys; `query FILE --format rocksdb`, or leveldb, asks \
                its filters, and sst_dump lists its keys"
            .into();
    }
    let lzma = start.starts_with(b"]\0\0").then_some("lzma");
    match infer::get(start).map(|kind| kind.extension()).or(lzma) {
        Some("xlsx" | "xls" | "ods" | "msi") => "a workbook; save it as CSV".into(),
        Some("zip") => "a zip archive or a workbook; unpack it, or save it as CSV".into(),
        Some("tar") => "a tar archive; pipe its files in from `tar -xOf`".into(),
        Some("sqlite") => "a SQLite database; pipe a column in from sqlite3".into(),
        Some(format @ ("lz4" | "lzma" | "lz" | "Z")) => {
            format!("compressed as .{format}; only gzip, zstd, xz and bzip2 are unpacked")
        }
        Some(format) => format!(
            "binary data, it seems a .{format} file; if its lines are keys all the same, pass \
             --binary"
        ),
        None => "binary data, not a list of keys. UTF-16 with no BOM needs --encoding utf-16le, \
                 and an SST file is asked with `query FILE --format rocksdb`; if its lines are \
                 keys all the same, pass --binary"
            .into(),
    }
}
