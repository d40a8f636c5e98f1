//! Two bytes of flags, and then a list or table for the command's key reader.

#![no_main]

use std::io::{self, Cursor, Read};

use bloomwire_cli::input::{Batch, Column, KeyType, Options, Reader};
use bloomwire_fuzz::within;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let &[flags, layout, ref bytes @ ..] = input else {
        return;
    };
    let options = options(flags, layout);
    // Deflate expands a byte to at most 1,032.
    let gzip = bytes.starts_with(b"\x1f\x8b");
    let text_len = bytes.len() * if gzip { 1032 } else { 1 };
    within(256 * text_len + (2 << 20), || {
        let whole = read(Cursor::new(bytes.to_vec()), &options);
        // However a pipe cuts the bytes, the keys are the same.
        let step = (bytes.len() / 6).max(1) + usize::from(layout >> 6);
        let pieces = read(Pipe(Cursor::new(bytes.to_vec()), step), &options);
        assert_eq!(whole, pieces);
        if flags == 0 && options.column.is_none() && bytes.is_ascii() && bytes.contains(&b'\n') {
            assert!(whole.is_none_or(|keys| keys == lines(bytes)));
        }
    });
});

fn options(flags: u8, layout: u8) -> Options {
    let columns = [None, Some("email"), Some("1"), Some("2")];
    let encodings = [None, None, Some("utf-16le"), Some("shift_jis")];
    let key_types = [KeyType::Text, KeyType::Hex, KeyType::Int, KeyType::Text];
    let pick = |bits: u8| usize::from(bits & 3);
    Options {
        column: columns[pick(layout)].map(|name| Column::parse(name).unwrap()),
        delimiter: [None, Some(b','), Some(b':'), Some(b' ')][pick(layout >> 2)],
        no_quotes: layout & 16 != 0,
        keep_rows: layout & 32 != 0,
        key_type: key_types[pick(flags)],
        encoding: encodings[pick(flags >> 2)]
            .and_then(|name| encoding_rs::Encoding::for_label(name.as_bytes())),
        trim: flags & 16 != 0,
        ignore_case: flags & 32 != 0,
        key_len: (flags & 64 != 0).then_some(8),
    }
}

/// Gives a few bytes at a time.
struct Pipe(Cursor<Vec<u8>>, usize);

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // The reader knows a compressed file or a workbook by the first read alone.
        let step = self.1.max(if self.0.position() == 0 { 16 } else { 0 });
        let most = buffer.len().min(step);
        self.0.read(&mut buffer[..most])
    }
}

/// The keys, or nothing if the input is refused.
fn read(input: impl Read + Send + 'static, options: &Options) -> Option<Vec<Vec<u8>>> {
    let mut reader = Reader::new("input", input, options).ok()?;
    let (mut batch, mut keys) = (Batch::default(), Vec::new());
    while reader.read(&mut batch).ok()? {
        assert!(batch.keys().len() == batch.len() && batch.records().len() == batch.len());
        batch.len().checked_sub(1).map(|last| batch.cite(last));
        keys.extend(batch.keys().map(<[u8]>::to_vec));
    }
    Some(keys)
}

/// What a plain list means.
fn lines(bytes: &[u8]) -> Vec<&[u8]> {
    bytes
        .split(|&byte| byte == b'\n')
        .map(|line| line.strip_suffix(b"\r").unwrap_or(line))
        .filter(|line| !line.is_empty())
        .collect()
}
