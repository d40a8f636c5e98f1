//! Where keys come from, and the way from those bytes to text.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use super::{Options, Reader};

pub(super) type Text = Box<dyn BufRead + Send>;

/// Files that would pass for a list of strange keys, by their first bytes.
const NOT_TEXT: [(&[u8], &str); 9] = [
    (
        b"BLMW\x01",
        "a filter, not a list of keys; `merge` combines filters",
    ),
    (
        b"PAR1\x15",
        "a Parquet file, not a list of keys; export its column as CSV",
    ),
    (
        b"BZh91AY&SY",
        "compressed with bzip2; pipe it in through bzcat",
    ),
    (
        b"PK\x03\x04",
        "a zip archive or a workbook; unpack it, or save it as CSV",
    ),
    (b"\xd0\xcf\x11\xe0", "a workbook; save it as CSV"),
    (
        b"\x28\xb5\x2f\xfd",
        "compressed with zstd; pipe it in through zstdcat",
    ),
    (
        b"\xfd7zXZ\0",
        "compressed with xz; pipe it in through xzcat",
    ),
    (
        b"SQLite format 3\0",
        "a SQLite database; pipe a column in from sqlite3",
    ),
    (b"\xff\xfe\0\0", "UTF-32; convert it to UTF-8 with iconv"),
];

/// One place that keys come from.
#[derive(Clone)]
pub enum Source {
    /// Standard input.
    Stdin,
    /// A file, or a named pipe.
    File(PathBuf),
    /// One key, from the command line.
    Argument(OsString),
}

impl Source {
    /// The sources that a command line names: standard input for `-`, or if there is no other.
    pub fn list(keys: &[OsString], paths: &[PathBuf]) -> Vec<Self> {
        let files = paths.iter().map(|path| match path.to_str() {
            Some("-") => Self::Stdin,
            _ => Self::File(path.clone()),
        });
        let named: Vec<_> = keys
            .iter()
            .cloned()
            .map(Self::Argument)
            .chain(files)
            .collect();
        if named.is_empty() {
            vec![Self::Stdin]
        } else {
            named
        }
    }

    /// The bytes to be read, if that is known. Fails for a file that is not there.
    pub(super) fn size(&self) -> Result<Option<u64>> {
        let Self::File(path) = self else {
            return Ok(None);
        };
        let name = path.display();
        let file = fs::metadata(path).with_context(|| format!("cannot read keys from {name}"))?;
        ensure!(
            !file.is_dir(),
            "cannot read keys from {name}: it is a folder"
        );
        Ok(file.is_file().then_some(file.len()))
    }

    /// Starts reading, and adds the bytes read to `count`.
    pub(super) fn open(self, options: &Options, count: Arc<AtomicU64>) -> Result<Reader> {
        match self {
            Self::Argument(key) => Ok(Reader::argument(key.into_encoded_bytes(), options)),
            Self::Stdin => Reader::new("standard input", Counted(io::stdin(), count), options),
            Self::File(path) => {
                let name = path.display().to_string();
                let file = File::open(path).with_context(|| format!("cannot read {name}"))?;
                Reader::new(&name, Counted(file, count), options)
            }
        }
    }
}

struct Counted<R>(R, Arc<AtomicU64>);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.0.read(buffer)?;
        self.1.fetch_add(read as u64, Ordering::Relaxed);
        Ok(read)
    }
}

/// Whether the name is that of a CSV or TSV file, compressed or not.
pub fn is_table(path: &Path) -> bool {
    let name = path.to_string_lossy().to_ascii_lowercase();
    let name = name.strip_suffix(".gz").unwrap_or(&name);
    name.ends_with(".csv") || name.ends_with(".tsv")
}

/// Undoes gzip, and converts UTF-16 or `encoding` to UTF-8. Other bytes pass untouched.
pub(super) fn text(
    input: impl Read + Send + 'static,
    encoding: Option<&'static Encoding>,
) -> Result<Text> {
    let mut text: Text = Box::new(BufReader::new(input));
    if text.fill_buf()?.starts_with(b"\x1f\x8b") {
        text = Box::new(BufReader::new(MultiGzDecoder::new(text)));
    }
    let start = text.fill_buf()?;
    if let Some((_, what)) = NOT_TEXT.iter().find(|(magic, _)| start.starts_with(magic)) {
        bail!("this is {what}");
    }
    // The decoder waits for three bytes, which would hold back a short first line of a live pipe.
    if encoding.is_some() || matches!(start.first(), Some(0xef | 0xfe | 0xff)) {
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .bom_override(true)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(text);
        text = Box::new(BufReader::new(decoder));
    }
    Ok(text)
}
