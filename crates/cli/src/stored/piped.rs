//! Reads a stream no further than its first bytes call for, since it may have no end.

use std::io::{self, Read};

use bloomwire::Header;

/// A filter, or a whole Parquet file. Of anything else, just enough to refuse it.
pub fn read(mut stream: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = start(&mut stream)?;
    let rest = match Header::parse(&bytes) {
        Ok(header) => header.file_len() - Header::BYTES as u64,
        Err(_) if bytes.starts_with(b"PAR1") => u64::MAX,
        Err(_) => 0,
    };
    stream.take(rest).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A filter, or nothing if the stream does not start like one.
pub fn read_filter(mut stream: impl Read) -> io::Result<Option<Vec<u8>>> {
    let start = start(&mut stream)
        .ok()
        .filter(|start| super::is_filter(start));
    start.map(|start| read(start.chain(stream))).transpose()
}

fn start(stream: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.take(Header::BYTES as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}
