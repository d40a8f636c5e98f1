//! The 64 bytes that start a file, as `docs/reference/format.md` draws them.

use crate::base::checksum;
use crate::base::error::{Error, Result};
use crate::base::geometry::Geometry;
use crate::base::names::{HashFunction, KeyType, Kind};
use crate::base::storage::Readable;
use crate::hash::function::Keying;
use crate::hash::hasher::Flags;
use crate::hash::rules::{Hash, hash_of};
use crate::hash::{Hasher, Secret};

/// Fills a buffer from an offset in a file.
pub type Read<'a> = &'a mut dyn FnMut(u64, &mut [u8]) -> Result<()>;

pub(crate) const MAGIC: [u8; 4] = *b"BLMW";
pub(crate) const VERSION: u8 = 1;
/// With this flag, a serial and a signature take this many bytes before the payload.
pub(crate) const STAMP_FLAG: u8 = 32;
pub(crate) const STAMP_BYTES: usize = 128;
/// The secret's check value is the hash of this. Being in lower case, it passes the case rule.
const SECRET_PROBE: &[u8] = b"bloomwire-secret";

/// Where each field starts.
pub(crate) mod at {
    pub const VERSION: usize = 4;
    pub const KIND: usize = 5;
    pub const HASH: usize = 6;
    pub const FLAGS: usize = 7;
    pub const HASHES: usize = 8;
    pub const GENERATIONS: usize = 9;
    pub const KEY_TYPE: usize = 10;
    pub const RESERVED: usize = 11;
    pub const PREFIX: usize = 12;
    pub const KEY_LENGTH: usize = 14;
    pub const CELLS: usize = 16;
    pub const METADATA_LEN: usize = 22;
    pub const PAYLOAD_LEN: usize = 24;
    pub const CAPACITY: usize = 30;
    pub const SECRET_CHECK: usize = 36;
    pub const RATE: usize = 40;
    pub const SEED: usize = 48;
    pub const BODY_CRC: usize = 56;
    pub const HEADER_CRC: usize = 60;
}

/// What a file's first 64 bytes say. Reading it needs neither the secret nor the rest of the file.
#[derive(Clone, Copy, Debug)]
pub struct Header {
    pub(crate) geometry: Geometry,
    /// Its secret is zeros, unless the file has been opened.
    pub(crate) hasher: Hasher,
    pub(crate) payload_len: u64,
    pub(crate) metadata_len: u16,
    /// `STAMP_FLAG` or 0.
    stamp: u8,
    pub(crate) body_crc: u32,
}

/// One copy of this is smaller than a Cortex-M0's unaligned load at each use.
#[cfg_attr(target_os = "none", inline(never))]
fn word(bytes: &[u8; 16], index: usize) -> u32 {
    u32::from_le_bytes(bytes.as_chunks().0[index % 4])
}

/// A number of up to 8 bytes that lies within two 32-bit words.
#[inline(always)]
fn field<const N: usize>(bytes: &[u8; N], at: usize, width: usize) -> u64 {
    let word = |at: usize| u64::from(word(&bytes.as_chunks().0[at / 16], at / 4 % 4));
    match width {
        2 => u16::from_le_bytes([bytes[at], bytes[at + 1]]).into(),
        _ => (word(at) | word(at + width - 1) << 32) >> (at % 4 * 8) & u64::MAX >> (64 - width * 8),
    }
}

/// A header's bytes, which have passed every check that needs no kind's code. Numbers are read
/// when they are wanted, so that they do not wait on firmware's small stack.
#[derive(Clone, Copy)]
pub(crate) struct Fields<'a> {
    bytes: &'a [u8; Header::BYTES],
    kind: Kind,
    function: HashFunction,
    flags: Flags,
    key_type: KeyType,
}

impl<'a> Fields<'a> {
    #[inline(always)]
    pub(crate) fn check(file: &'a [u8]) -> Result<Self> {
        if file.iter().zip(&MAGIC).any(|(byte, magic)| byte != magic) {
            return Err(Error::NotAFilter);
        }
        let bytes: &[u8; Header::BYTES] = file.first_chunk().ok_or(Error::Truncated)?;
        // A later version may keep its CRC elsewhere.
        if bytes[at::VERSION] != VERSION {
            return Err(Error::UnknownVersion(bytes[at::VERSION]));
        }
        // Bytes that end with their own CRC always have this one.
        if checksum::of(bytes) != 0x2144_df1c {
            return Err(Error::HeaderChecksum);
        }
        let (kind, hash) = (bytes[at::KIND], bytes[at::HASH]);
        let (flags, key_type) = (bytes[at::FLAGS], bytes[at::KEY_TYPE]);
        let fields = Self {
            bytes,
            kind: Kind::from_code(kind).ok_or(Error::UnknownKind(kind))?,
            function: HashFunction::from_code(hash).ok_or(Error::UnknownHash(hash))?,
            flags: Flags::from_bits(flags & !STAMP_FLAG).ok_or(Error::UnknownFlags(flags))?,
            key_type: KeyType::from_code(key_type).ok_or(Error::UnknownKeyType(key_type))?,
        };
        let hasher = fields.header(None).hasher;
        let secret_fits = if hasher.has_secret() {
            hasher.takes_secret()
        } else {
            fields.secret_check() == 0
        };
        if bytes[at::RESERVED] != 0 || !secret_fits || hasher.check().is_err() {
            return Err(Error::Malformed);
        }
        Ok(fields)
    }

    #[inline(always)]
    fn secret_check(self) -> u32 {
        field(self.bytes, at::SECRET_CHECK, 4) as u32
    }

    /// Checks that `hasher`, whose function is `hash`, has the file's secret, and had one given.
    #[inline(always)]
    pub(crate) fn check_secret(self, hasher: &Hasher, hash: Hash, given: bool) -> Result<()> {
        match (hasher.has_secret(), given) {
            (false, false) => Ok(()),
            (true, false) => Err(Error::SecretRequired),
            (true, true) if hash(hasher, SECRET_PROBE).0 as u32 == self.secret_check() => Ok(()),
            // Whoever expects a secret must not be handed a filter that anyone could have made.
            (_, true) => Err(Error::WrongSecret),
        }
    }

    #[inline(always)]
    pub(crate) fn header(self, secret: Option<&Secret>) -> Header {
        let Self {
            bytes,
            kind,
            function,
            flags,
            key_type,
        } = self;
        let secret = secret.unwrap_or(&[0; 16]);
        Header {
            geometry: Geometry {
                kind,
                hashes: bytes[at::HASHES],
                generations: bytes[at::GENERATIONS],
                cells: field(bytes, at::CELLS, 6),
                capacity: field(bytes, at::CAPACITY, 6),
                rate: f64::from_bits(field(bytes, at::RATE, 8)),
            },
            hasher: Hasher {
                function,
                flags,
                key_type,
                prefix: field(bytes, at::PREFIX, 2) as u16,
                key_length: field(bytes, at::KEY_LENGTH, 2) as u16,
                keying: Keying {
                    seed: field(bytes, at::SEED, 8),
                    secret: [field(secret, 0, 8), field(secret, 8, 8)],
                },
            },
            payload_len: field(bytes, at::PAYLOAD_LEN, 6),
            metadata_len: field(bytes, at::METADATA_LEN, 2) as u16,
            stamp: bytes[at::FLAGS] & STAMP_FLAG,
            body_crc: field(bytes, at::BODY_CRC, 4) as u32,
        }
    }
}

impl Header {
    /// The length of a header.
    pub const BYTES: usize = 64;

    /// Reads and checks the header at the start of `file`.
    pub fn parse(file: &[u8]) -> Result<Self> {
        let header = Self::parse_fields(file)?;
        header.geometry.check().map_err(|_| Error::Malformed)?;
        Ok(header)
    }

    /// `parse`, less the check on the geometry, which would link every kind's rules.
    #[inline(always)]
    pub(crate) fn parse_fields(file: &[u8]) -> Result<Self> {
        Fields::check(file).map(|fields| fields.header(None))
    }

    /// The filter's kind and size.
    pub const fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    /// Whether the filter opens only with its secret.
    pub const fn has_secret(&self) -> bool {
        self.hasher.has_secret()
    }

    /// Whether the file has a [`Stamp`](crate::Stamp): a serial, and perhaps a signature.
    pub const fn is_stamped(&self) -> bool {
        self.stamp != 0
    }

    /// The length of the whole file. Whatever follows is no part of it.
    pub const fn file_len(&self) -> u64 {
        self.payload_start() as u64 + self.payload_len
    }

    /// Where in the file the payload starts.
    pub const fn payload_start(&self) -> usize {
        payload_start(self.metadata_len as usize)
            + self.stamp as usize * (STAMP_BYTES / STAMP_FLAG as usize)
    }

    #[inline(always)]
    pub(crate) fn read_from(read: Read<'_>) -> Result<Self> {
        let mut bytes = [0; Self::BYTES];
        read(0, &mut bytes)?;
        Self::parse_fields(&bytes)
    }

    /// The CRC of all that follows the header, read in pieces of up to 64 bytes.
    pub(crate) fn crc_from(&self, read: Read<'_>) -> Result<u32> {
        let (mut crc, mut buffer) = (checksum::Crc::new(), [0; 64]);
        let mut offset = Self::BYTES as u64;
        while offset < self.file_len() {
            let piece = &mut buffer[..(self.file_len() - offset).min(64) as usize];
            read(offset, piece)?;
            crc.update(piece);
            offset += 64;
        }
        Ok(crc.finalize())
    }

    /// Copies as much of the metadata as fits, and gives its whole length.
    pub(crate) fn read_metadata(&self, read: Read<'_>, buffer: &mut [u8]) -> Result<usize> {
        let mut table = [0; 2];
        if self.hasher.is_blocklist() {
            read(Self::BYTES as u64, &mut table)?;
        }
        let table = super::blocklist::len(&table);
        let whole = usize::from(self.metadata_len).saturating_sub(table);
        let len = buffer.len().min(whole);
        let mut pieces = (1usize..).zip(buffer.get_mut(..len).unwrap_or_default().chunks_mut(64));
        pieces.try_for_each(|(index, piece)| read((table + index * 64) as u64, piece))?;
        Ok(whole)
    }

    /// The header for a filter as it is now.
    pub(crate) fn encode(
        geometry: &Geometry,
        hasher: &Hasher,
        storage: &impl Readable,
    ) -> [u8; Self::BYTES] {
        let (metadata, payload) = (storage.metadata(), storage.payload());
        let mut body_crc = checksum::Crc::new();
        for part in [metadata, padding(metadata), payload] {
            body_crc.update(part);
        }
        let secret_check = if hasher.has_secret() {
            hash_of(HashFunction::SipHash13, true)(hasher, SECRET_PROBE).0
        } else {
            0
        };

        let mut bytes = [0; Self::BYTES];
        let mut put = |at: usize, width: usize, value: u64| {
            bytes
                .iter_mut()
                .skip(at)
                .take(width)
                .zip(value.to_le_bytes())
                .for_each(|(to, from)| *to = from);
        };
        put(0, 4, u32::from_le_bytes(MAGIC).into());
        put(at::VERSION, 1, VERSION.into());
        put(at::KIND, 1, geometry.kind as u64);
        put(at::HASH, 1, hasher.function as u64);
        put(at::FLAGS, 1, hasher.flags.bits().into());
        put(at::HASHES, 1, geometry.hashes.into());
        put(at::GENERATIONS, 1, geometry.generations.into());
        put(at::KEY_TYPE, 1, hasher.key_type as u64);
        put(at::PREFIX, 2, hasher.prefix.into());
        put(at::KEY_LENGTH, 2, hasher.key_length.into());
        put(at::CELLS, 6, geometry.cells);
        put(at::METADATA_LEN, 2, metadata.len() as u64);
        put(at::PAYLOAD_LEN, 6, payload.len() as u64);
        put(at::CAPACITY, 6, geometry.capacity);
        put(at::SECRET_CHECK, 4, secret_check);
        put(at::RATE, 8, geometry.rate.to_bits());
        put(at::SEED, 8, hasher.seed());
        put(at::BODY_CRC, 4, body_crc.finalize().into());
        let header_crc = checksum::of(&bytes[..at::HEADER_CRC]);
        bytes[at::HEADER_CRC..].copy_from_slice(&header_crc.to_le_bytes());
        bytes
    }
}

/// Where a header's two CRCs start. They end it.
pub(crate) const CRCS: usize = at::BODY_CRC;

/// Gives a header another body's CRC, and its own to match.
#[cfg(all(feature = "std", any(unix, windows)))]
pub(crate) fn set_crcs(header: &mut [u8; Header::BYTES], body_crc: u32) {
    header[at::BODY_CRC..at::HEADER_CRC].copy_from_slice(&body_crc.to_le_bytes());
    let header_crc = checksum::of(&header[..at::HEADER_CRC]);
    header[at::HEADER_CRC..].copy_from_slice(&header_crc.to_le_bytes());
}

/// Where the payload starts in a file with this much metadata.
pub(crate) const fn payload_start(metadata_len: usize) -> usize {
    Header::BYTES + ((metadata_len + 63) & !63)
}

/// The zeros between the metadata and the payload.
pub(crate) fn padding(metadata: &[u8]) -> &'static [u8] {
    &[0; 64][..metadata.len().wrapping_neg() % 64]
}
