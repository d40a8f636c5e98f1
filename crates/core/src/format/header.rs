//! The 64 bytes that start a file, as `docs/format.md` draws them, and the checks on opening.

use crate::base::error::{Error, Result};
use crate::base::geometry::Geometry;
use crate::base::names::{HashFunction, KeyType, Kind};
use crate::base::storage::{Readable, View};
use crate::base::types::{self, HashType, KindType};
use crate::hash::function::Keying;
use crate::hash::hasher::{Flags, secret_words};
use crate::hash::rules::{Hash, hash_of};
use crate::hash::{Hasher, Secret};
use crate::{base::checksum, kinds::dispatch};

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
    /// Its secret is zeros until `unlock`.
    pub(crate) hasher: Hasher,
    pub(crate) payload_len: u64,
    pub(crate) metadata_len: u16,
    /// `STAMP_FLAG` or 0.
    stamp: u8,
    secret_check: u32,
    pub(crate) body_crc: u32,
}

/// One copy of this is smaller than a Cortex-M0's unaligned load at each use.
#[cfg_attr(target_os = "none", inline(never))]
fn word(header: &[u8; Header::BYTES], index: usize) -> u32 {
    u32::from_le_bytes(header.as_chunks().0[index % 16])
}

/// A field that lies within two of a header's 32-bit words.
#[inline(always)]
fn field(header: &[u8; Header::BYTES], at: usize, width: usize) -> u64 {
    let word = |at: usize| u64::from(word(header, at / 4));
    (word(at) | word(at + width - 1) << 32) >> (at % 4 * 8) & u64::MAX >> (64 - width * 8)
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
    #[doc(hidden)]
    #[inline(always)]
    pub fn parse_fields(file: &[u8]) -> Result<Self> {
        if file.iter().zip(&MAGIC).any(|(byte, magic)| byte != magic) {
            return Err(Error::NotAFilter);
        }
        let bytes: &[u8; Self::BYTES] = file.first_chunk().ok_or(Error::Truncated)?;
        // A later version may keep its CRC elsewhere.
        if bytes[at::VERSION] != VERSION {
            return Err(Error::UnknownVersion(bytes[at::VERSION]));
        }
        if checksum::of(&bytes[..at::HEADER_CRC]) != field(bytes, at::HEADER_CRC, 4) as u32 {
            return Err(Error::HeaderChecksum);
        }
        let header = Self {
            geometry: Geometry {
                kind: Kind::from_code(bytes[at::KIND])
                    .ok_or(Error::UnknownKind(bytes[at::KIND]))?,
                hashes: bytes[at::HASHES],
                generations: bytes[at::GENERATIONS],
                cells: field(bytes, at::CELLS, 6),
                capacity: field(bytes, at::CAPACITY, 6),
                rate: f64::from_bits(field(bytes, at::RATE, 8)),
            },
            hasher: Hasher {
                function: HashFunction::from_code(bytes[at::HASH])
                    .ok_or(Error::UnknownHash(bytes[at::HASH]))?,
                flags: Flags::from_bits(bytes[at::FLAGS] & !STAMP_FLAG)
                    .ok_or(Error::UnknownFlags(bytes[at::FLAGS]))?,
                key_type: KeyType::from_code(bytes[at::KEY_TYPE])
                    .ok_or(Error::UnknownKeyType(bytes[at::KEY_TYPE]))?,
                prefix: field(bytes, at::PREFIX, 2) as u16,
                key_length: field(bytes, at::KEY_LENGTH, 2) as u16,
                keying: Keying {
                    seed: field(bytes, at::SEED, 8),
                    secret: [0; 2],
                },
            },
            payload_len: field(bytes, at::PAYLOAD_LEN, 6),
            metadata_len: field(bytes, at::METADATA_LEN, 2) as u16,
            stamp: bytes[at::FLAGS] & STAMP_FLAG,
            secret_check: field(bytes, at::SECRET_CHECK, 4) as u32,
            body_crc: field(bytes, at::BODY_CRC, 4) as u32,
        };
        let secret_fits = if header.has_secret() {
            header.hasher.takes_secret()
        } else {
            header.secret_check == 0
        };
        if bytes[at::RESERVED] != 0 || !secret_fits || header.hasher.check().is_err() {
            return Err(Error::Malformed);
        }
        Ok(header)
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

    /// Its secret is zeros until `take_secret`.
    #[doc(hidden)]
    pub const fn hasher(&self) -> &Hasher {
        &self.hasher
    }

    #[doc(hidden)]
    pub const fn payload_start(&self) -> usize {
        payload_start(self.metadata_len as usize)
            + self.stamp as usize * (STAMP_BYTES / STAMP_FLAG as usize)
    }

    /// The header of a filter of some type, with its secret checked and put in the hasher.
    #[inline(always)]
    pub(crate) fn unlock<K: KindType, H: HashType>(
        file: &[u8],
        secret: Option<&Secret>,
    ) -> Result<Self> {
        // A typed filter's geometry is checked with its payload.
        let mut header = if K::FIXED.is_some() {
            Self::parse_fields(file)
        } else {
            Self::parse(file)
        }?;
        types::check::<K, H>(header.geometry.kind, header.hasher.function)?;
        let check = header.take_secret(secret)?;
        let hash = hash_of(types::hash::<H>(header.hasher.function), true);
        check_secret(&header.hasher, hash, check).map(|()| header)
    }

    /// Puts the secret in the hasher, and gives the value for `check_secret`.
    #[doc(hidden)]
    #[inline(always)]
    pub fn take_secret(&mut self, secret: Option<&Secret>) -> Result<u32> {
        match (self.has_secret(), secret) {
            (false, None) => Ok(self.secret_check),
            (true, None) => Err(Error::SecretRequired),
            // Whoever expects a secret must not be handed a filter that anyone could have made.
            (false, Some(_)) => Err(Error::WrongSecret),
            (true, Some(secret)) => {
                self.hasher.keying.secret = secret_words(secret);
                Ok(self.secret_check)
            }
        }
    }

    /// The metadata and payload of this header's file, their length checked, and their CRC too
    /// if `verify`.
    #[doc(hidden)]
    #[inline(always)]
    pub fn body<'a>(&self, file: &'a [u8], verify: bool) -> Result<View<'a>> {
        let end = usize::try_from(self.file_len()).map_err(|_| Error::Truncated)?;
        let body = file.get(Self::BYTES..end).ok_or(Error::Truncated)?;
        if verify && checksum::of(body) != self.body_crc {
            return Err(Error::PayloadChecksum);
        }
        let payload = body
            .get(self.payload_start() - Self::BYTES..)
            .ok_or(Error::Truncated)?;
        Ok(View {
            payload,
            metadata: body
                .get(..self.metadata_len.into())
                .ok_or(Error::Truncated)?,
        })
    }

    /// A file in memory that passes every check.
    #[inline(always)]
    pub(crate) fn open<'a, K: KindType, H: HashType>(
        file: &'a [u8],
        secret: Option<&Secret>,
        verify: bool,
    ) -> Result<(Self, View<'a>)> {
        let header = Self::unlock::<K, H>(file, secret)?;
        let (body, geometry) = (header.body(file, verify)?, &header.geometry);
        dispatch::validate(types::kind::<K>(geometry.kind), geometry, &mut {
            body.payload
        })?;
        Ok((header, body))
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn read_from(read: Read<'_>) -> Result<Self> {
        let mut bytes = [0; Self::BYTES];
        read(0, &mut bytes)?;
        Self::parse(&bytes)
    }

    /// Reads all that follows the header, and checks its CRC.
    #[doc(hidden)]
    pub fn verify_from(&self, read: Read<'_>) -> Result<()> {
        let (mut crc, mut buffer) = (checksum::Crc::new(), [0; 64]);
        let mut offset = Self::BYTES as u64;
        while offset < self.file_len() {
            let piece = &mut buffer[..(self.file_len() - offset).min(64) as usize];
            read(offset, piece)?;
            crc.update(piece);
            offset += 64;
        }
        if crc.finalize() == self.body_crc {
            Ok(())
        } else {
            Err(Error::PayloadChecksum)
        }
    }

    /// Copies as much of the metadata as fits, and gives its whole length.
    #[doc(hidden)]
    pub fn read_metadata(&self, read: Read<'_>, buffer: &mut [u8]) -> Result<usize> {
        let len = buffer.len().min(self.metadata_len.into());
        let mut pieces = (1u64..).zip(buffer.get_mut(..len).unwrap_or_default().chunks_mut(64));
        pieces.try_for_each(|(index, piece)| read(index * 64, piece))?;
        Ok(self.metadata_len.into())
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

/// Whether the hasher's secret, if it has one, gives a header's check value. `hash` is its function.
#[inline(always)]
pub fn check_secret(hasher: &Hasher, hash: Hash, check: u32) -> Result<()> {
    if hasher.has_secret() && hash(hasher, SECRET_PROBE).0 as u32 != check {
        return Err(Error::WrongSecret);
    }
    Ok(())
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
    Header::BYTES + metadata_len.div_ceil(64) * 64
}

/// The zeros between the metadata and the payload.
pub(crate) fn padding(metadata: &[u8]) -> &'static [u8] {
    &[0; 64][..metadata.len().wrapping_neg() % 64]
}
