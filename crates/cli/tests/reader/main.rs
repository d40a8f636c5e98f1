//! The key reader, on files as people save them.

mod headers;
mod json;
mod lists;
mod packing;
mod parquet;
mod shapes;
mod tables;
mod writer;

use std::io::{self, Cursor, Read, Write};

use bloomwire::KeyType;
use bloomwire_cli::input::{Batch, Column, Options, Reader};

type Keys = Vec<Vec<u8>>;

/// Gives its bytes a few at a time, as a pipe may.
struct Trickle(Cursor<Vec<u8>>, usize);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let most = buffer.len().min(self.1);
        self.0.read(&mut buffer[..most])
    }
}

fn drain(
    name: &str,
    input: impl Read + Send + 'static,
    options: &Options,
) -> Result<(Keys, Vec<String>), String> {
    let fail = |error| format!("{error:#}");
    let mut reader = Reader::new(name, input, options).map_err(fail)?;
    let (mut batch, mut keys, mut warnings) = (Batch::default(), Vec::new(), Vec::new());
    while reader.read(&mut batch).map_err(fail)? {
        keys.extend(batch.keys().map(<[u8]>::to_vec));
        warnings.extend_from_slice(batch.warnings());
    }
    Ok((keys, warnings))
}

/// Reads `bytes` whole and in pieces, which must make no difference to the keys.
fn read(bytes: impl AsRef<[u8]>, options: &Options) -> Result<(Keys, Vec<String>), String> {
    let bytes = || Cursor::new(bytes.as_ref().to_vec());
    let whole = drain("in", bytes(), options);
    for step in [1, 2, 3, 7] {
        let pieces = drain("in", Trickle(bytes(), step), options);
        assert_eq!(
            pieces.ok().map(|read| read.0),
            whole.clone().ok().map(|read| read.0)
        );
    }
    whole
}

#[track_caller]
fn assert_clean(bytes: impl AsRef<[u8]>, options: &Options, expected: &[&str]) {
    let expected = expected.iter().map(|key| key.as_bytes().to_vec()).collect();
    let shown = String::from_utf8_lossy(bytes.as_ref()).into_owned();
    assert_eq!(read(bytes, options), Ok((expected, vec![])), "{shown:?}");
}

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, options: &Options, cause: &str) {
    let message = read(bytes, options).unwrap_err();
    assert!(message.contains(cause), "{message}");
}

fn column(name: &str) -> Options {
    Options {
        columns: vec![Column::parse(name).unwrap()],
        ..Options::default()
    }
}

fn typed(key_type: KeyType) -> Options {
    Options {
        key_type,
        ..Options::default()
    }
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

/// Seeded choices.
struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self
            .0
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}
