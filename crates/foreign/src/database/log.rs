//! The log format, which both the manifest and the write-ahead log are written in.

use std::io::Read;

use crate::Error;
use crate::error::require;
use crate::table::wire::masked_crc;

const BLOCK_BYTES: u64 = 32 << 10;
const HEADER_BYTES: usize = 7;
/// A file that may be reused has its own number in each header.
const NUMBER_BYTES: usize = 4;

pub enum Record<'a> {
    Data(&'a [u8]),
    /// For some column families, a number (4 bytes) and the length of its timestamps (2 bytes).
    TimestampSizes(&'a [u8]),
}

/// Visits each whole record. A last one that is cut short was never acknowledged, and is left out.
pub fn read(
    mut file: impl Read,
    mut visit: impl FnMut(Record) -> Result<(), Error>,
) -> Result<(), Error> {
    let (mut block, mut pieces) = (Vec::new(), None::<Vec<u8>>);
    let (mut is_reused, mut has_gap) = (false, false);
    loop {
        block.clear();
        let length = file.by_ref().take(BLOCK_BYTES).read_to_end(&mut block);
        let is_last =
            (length.map_err(|error| Error::Database(error.to_string()))? as u64) < BLOCK_BYTES;
        let mut rest = &block[..];
        while let Some(&[a, b, c, d, low, high, kind]) = rest.first_chunk() {
            let length = usize::from(u16::from_le_bytes([low, high]));
            // Zeros pad a block, and fill a file that was made long in advance.
            if kind == 0 && length == 0 {
                has_gap = true;
                break;
            }
            let start = HEADER_BYTES + NUMBER_BYTES * usize::from(matches!(kind, 5..=8 | 11 | 131));
            let piece = rest.split_off(..start + length);
            let sound = piece.filter(|piece| {
                masked_crc(&piece[HEADER_BYTES - 1..]) == u32::from_le_bytes([a, b, c, d])
            });
            let Some(data) = sound.map(|piece| &piece[start..]) else {
                // What a reused file held before follows its last record.
                let is_end = is_reused || (is_last && piece.is_none());
                require!(is_end, Malformed, "a record fails its checksum");
                pieces = None;
                break;
            };
            is_reused |= start > HEADER_BYTES;
            let is_orphan = matches!(kind, 3 | 4) && pieces.is_none();
            require!(
                is_reused || !(has_gap || is_orphan),
                Malformed,
                "some records are missing"
            );
            match kind {
                1 | 5 => visit(Record::Data(data))?,
                2 | 6 => pieces = Some(data.to_vec()),
                3 | 7 => pieces.iter_mut().for_each(|whole| whole.extend(data)),
                4 | 8 => {
                    if let Some(mut whole) = pieces.take() {
                        whole.extend(data);
                        visit(Record::Data(&whole))?;
                    }
                }
                9 => return Err(Error::Unsupported("a compressed log".into())),
                10 | 11 => visit(Record::TimestampSizes(data))?,
                // The top bit marks a record that readers may skip.
                128.. => {}
                _ => return Err(Error::Unsupported(format!("a log record of type {kind}"))),
            }
        }
        if is_last {
            return Ok(());
        }
    }
}
