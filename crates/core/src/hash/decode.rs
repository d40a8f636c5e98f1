//! How text spells a key, for every tool that takes keys as text.

use alloc::vec::Vec;

use crate::base::error::{Error, Result};
use crate::base::names::KeyType;

impl KeyType {
    /// Appends the bytes of the key that `text` spells. After an error, `key` is as it was.
    ///
    /// Hex has two digits for each byte, in either case, after an optional `0x`, `0X` or `\x`. An
    /// integer is decimal, from −2^63 to 2^64 − 1.
    ///
    /// ```
    /// let mut key = Vec::new();
    /// bloomwire::KeyType::Hex.decode(b"0xC0ff", &mut key)?;
    /// assert_eq!(key, [0xc0, 0xff]);
    /// # Ok::<(), bloomwire::Error>(())
    /// ```
    #[inline]
    pub fn decode(self, text: &[u8], key: &mut Vec<u8>) -> Result<()> {
        let (start, most) = (key.len(), text.len().max(8));
        key.try_reserve(most).map_err(|_| Error::OutOfMemory)?;
        match self {
            Self::Text | Self::Domain | Self::Ip => key.extend_from_slice(text),
            Self::Int => key.extend(integer(text).ok_or(Error::Spelling(self))?.to_le_bytes()),
            Self::Hex => {
                let ([b'0', b'x' | b'X', digits @ ..] | [b'\\', b'x', digits @ ..] | digits) = text;
                key.resize(start + digits.len() / 2, 0);
                if hex::decode_to_slice(digits, &mut key[start..]).is_err() {
                    key.truncate(start);
                    return Err(Error::Spelling(self));
                }
            }
        }
        Ok(())
    }
}

#[inline]
fn integer(text: &[u8]) -> Option<u64> {
    let text = core::str::from_utf8(text).ok()?;
    (text.parse().ok()).or_else(|| text.parse().ok().map(i64::cast_unsigned))
}
