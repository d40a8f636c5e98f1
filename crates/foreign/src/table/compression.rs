//! Expands a block. Filters are never compressed, but the index that leads to them may be.

use crate::Error;

/// A compression method, by the byte that follows a block.
#[derive(Debug, Clone, Copy)]
pub enum Method {
    Snappy,
    Zlib,
    Bzip2,
    Lz4,
    Zstd,
}

impl Method {
    pub fn of_rocksdb(code: u8) -> Result<Self, Error> {
        Ok(match code {
            1 => Self::Snappy,
            2 => Self::Zlib,
            3 => Self::Bzip2,
            4 | 5 => Self::Lz4,
            7 | 0x40 => Self::Zstd,
            6 => return Err(Error::Unsupported("an index in Xpress compression".into())),
            _ => return Err(unknown(code)),
        })
    }

    pub fn of_leveldb(code: u8) -> Result<Self, Error> {
        match code {
            1 => Ok(Self::Snappy),
            2 => Ok(Self::Zstd),
            _ => Err(unknown(code)),
        }
    }

    /// Gives at most `limit` bytes, or an error.
    #[cfg(feature = "compression")]
    pub fn expand(self, block: &[u8], limit: usize) -> Result<Vec<u8>, Error> {
        use std::io::{self, Read};

        let too_long = || io::Error::other("it is implausibly long");
        let drain = |decoder: &mut dyn Read| {
            let mut bytes = Vec::new();
            decoder.take(limit as u64 + 1).read_to_end(&mut bytes)?;
            Some(bytes)
                .filter(|bytes| bytes.len() <= limit)
                .ok_or_else(too_long)
        };
        let expanded = match self {
            Self::Snappy => match snap::raw::decompress_len(block) {
                Ok(length) if length > limit => Err(too_long()),
                _ => snap::raw::Decoder::new()
                    .decompress_vec(block)
                    .map_err(io::Error::other),
            },
            Self::Zlib => drain(&mut flate2::bufread::DeflateDecoder::new(block)),
            Self::Bzip2 => drain(&mut bzip2::bufread::BzDecoder::new(block)),
            Self::Lz4 => lz4_flex::block::decompress(block, limit).map_err(io::Error::other),
            Self::Zstd => {
                zstd::Decoder::with_buffer(block).and_then(|mut decoder| drain(&mut decoder))
            }
        };
        expanded
            .map_err(|error| Error::Malformed(format!("a {self:?} block does not expand: {error}")))
    }

    #[cfg(not(feature = "compression"))]
    pub fn expand(self, _: &[u8], _: usize) -> Result<Vec<u8>, Error> {
        Err(Error::Unsupported(format!(
            "without the feature `compression`, an index in {self:?} compression"
        )))
    }
}

fn unknown(code: u8) -> Error {
    Error::Unsupported(format!("an index in compression type {code}"))
}
