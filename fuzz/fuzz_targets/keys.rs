//! Two bytes of flags, and then a list or table for the command's key reader.

#![no_main]

use std::io::{self, Cursor, Read};

use bloomwire::KeyType;
use bloomwire_cli::input::{Batch, Column, Delimiter, MAX_LINE, Options, Reader};
use bloomwire_fuzz::within;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let &[flags, layout, ref bytes @ ..] = input else {
        return;
    };
    let options = options(flags, layout);
    // A few compressed bytes may stand for the longest line. The codecs are other people's code.
    let is_packed = [&b"\x1f\x8b"[..], b"BZh", b"\xfd7z", b"\x28\xb5"]
        .iter()
        .any(|mark| bytes.windows(mark.len()).any(|part| part == *mark));
    let unpacked = if is_packed { 16 * MAX_LINE } else { 0 };
    within(512 * bytes.len() + unpacked + (2 << 20), || {
        let whole = read(Cursor::new(bytes.to_vec()), &options);
        // However a pipe cuts the bytes, the keys are the same.
        let step = (bytes.len() / 6).max(1) + usize::from(layout >> 6);
        let pieces = read(Pipe(Cursor::new(bytes.to_vec()), step), &options);
        assert_eq!(whole, pieces);
        let is_list = !is_packed && bytes.is_ascii() && bytes.contains(&b'\n');
        if flags == 0 && options.lines && is_list {
            assert!(whole.is_none_or(|keys| keys == lines(bytes)));
        }
    });
});

fn options(flags: u8, layout: u8) -> Options {
    // The second way to ask for text also asks for a path in JSON lines.
    let name = if flags & 3 == 3 { "a.1.b" } else { "email" };
    let columns: [&[&str]; 4] = [&[], &[name], &["1"], &["2", "1"]];
    let encodings = [None, None, Some("utf-16le"), Some("shift_jis")];
    let key_types = [KeyType::Text, KeyType::Hex, KeyType::Int, KeyType::Text];
    let [comma, colon] = [b',', b':'].map(|byte| Some(Delimiter::Byte(byte)));
    let delimiters = [None, comma, colon, Some(Delimiter::Whitespace)];
    let pick = |bits: u8| usize::from(bits & 3);
    Options {
        columns: (columns[pick(layout)]
            .iter()
            .map(|name| Column::parse(name).unwrap()))
        .collect(),
        delimiter: delimiters[pick(layout >> 2)],
        lines: layout & 19 == 16,
        no_quotes: layout & 16 != 0,
        keep_rows: layout & 32 != 0,
        key_type: key_types[pick(flags)],
        encoding: encodings[pick(flags >> 2)]
            .and_then(|name| encoding_rs::Encoding::for_label(name.as_bytes())),
        trim: flags & 16 != 0,
        ignore_case: flags & 32 != 0,
        key_len: (flags & 64 != 0).then_some(8),
        comment: (flags & 128 != 0).then(|| "#".to_owned()),
        ..Options::default()
    }
}

/// Gives a few bytes at a time.
struct Pipe(Cursor<Vec<u8>>, usize);

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let most = buffer.len().min(self.1);
        self.0.read(&mut buffer[..most])
    }
}

/// The keys, or nothing if the input is refused or unpacks to too many.
fn read(input: impl Read + Send + 'static, options: &Options) -> Option<Vec<Vec<u8>>> {
    let mut reader = Reader::new("input", input, options).ok()?;
    let (mut batch, mut keys) = (Batch::default(), Vec::new());
    let mut size = 0;
    while reader.read(&mut batch).ok()? {
        size += batch.keys().map(|key| key.len() + 24).sum::<usize>();
        if size > MAX_LINE {
            return None;
        }
        assert!(batch.keys().len() == batch.len() && batch.lines().len() == batch.len());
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
