//! Serves a Bloomwire file, whose key type says how an item spells a key.

use bloomwire::{Digest, Filter, KeyType, Kind, View};

use crate::error::{Error, Result};
use crate::memory::Budget;

const PIECE_BYTES: usize = 64 << 10;

/// Whether `data` starts like a file, even a damaged one or one of a later release.
pub fn is_file(data: &[u8]) -> bool {
    data.starts_with(b"BLMW")
}

/// Checks a whole file. No secret is offered: the server would write it to its log, its append-only
/// file and its replicas.
pub fn view(file: &[u8]) -> Result<Filter<View<'_>>> {
    Ok(Filter::view(file, None)?)
}

pub fn load(file: &[u8], budget: Budget) -> Result<Filter> {
    let view = view(file)?;
    budget.require(view.file_len() as u64)?;
    Ok(view.to_heap()?)
}

pub fn for_each_piece(filter: &Filter, mut take: impl FnMut(&[u8])) {
    let mut buffer = vec![0; filter.file_len().min(PIECE_BYTES)];
    for offset in (0..filter.file_len()).step_by(PIECE_BYTES) {
        let length = filter.write_at(offset, &mut buffer);
        take(&buffer[..length]);
    }
}

pub fn from_pieces(pieces: Vec<impl AsRef<[u8]>>) -> Result<Filter> {
    let length = pieces.iter().map(|piece| piece.as_ref().len()).sum();
    let mut file = Vec::new();
    file.try_reserve_exact(length)
        .map_err(|_| Error::OutOfMemory(length as u64))?;
    for piece in pieces {
        file.extend_from_slice(piece.as_ref());
    }
    Ok(Filter::from_bytes(&file, None)?)
}

/// Reads an item as the command line reads a line of keys.
pub fn digest(filter: &Filter, item: &[u8]) -> Result<Digest> {
    let hasher = filter.hasher();
    Ok(match hasher.key_type() {
        KeyType::Text => hasher.digest(item),
        KeyType::Hex => hasher.digest(hex(item).ok_or(Error::Text(
            "ERR this filter's items are hex, with two digits for each byte",
        ))?),
        KeyType::Int => hasher.digest(integer(item).ok_or(Error::Text(
            "ERR this filter's items are decimal integers of up to 64 bits",
        ))?),
        _ => Err(bloomwire::Error::Unsupported),
    }?)
}

fn hex(item: &[u8]) -> Option<Vec<u8>> {
    let digits = [b"0x", b"0X", br"\x"]
        .iter()
        .find_map(|&prefix| item.strip_prefix(prefix));
    hex::decode(digits.unwrap_or(item)).ok()
}

fn integer(item: &[u8]) -> Option<u64> {
    let text = str::from_utf8(item).ok()?;
    let signed = || text.parse().ok().map(i64::cast_unsigned);
    text.parse().ok().or_else(signed)
}

/// Words an error of the core, naming the kind if it cannot do `action`.
pub fn refusal(
    filter: &Filter,
    action: &'static str,
) -> impl FnOnce(bloomwire::Error) -> Error + use<> {
    let kind = filter.geometry().kind();
    move |error| match error {
        bloomwire::Error::Unsupported => Error::Refused(format!("{kind} filters cannot {action}")),
        other => other.into(),
    }
}

/// Whether adding a key that is already present changes the filter.
pub fn records_repeats(filter: &Filter) -> bool {
    !matches!(
        filter.geometry().kind(),
        Kind::Classic | Kind::Blocked | Kind::Scalable
    )
}

#[cfg(test)]
mod tests {
    use bloomwire::{HashFunction, Hasher, plan};

    use super::*;

    fn filter_of(key_type: KeyType) -> Filter {
        let hasher = Hasher::new(HashFunction::SipHash13).with_key_type(key_type);
        Filter::create(plan(Kind::Classic, 10, 0.01).unwrap(), hasher).unwrap()
    }

    #[test]
    fn items_spell_the_keys_that_other_languages_give() {
        let ints = filter_of(KeyType::Int);
        for (item, key) in [
            ("7", 7),
            ("+007", 7),
            ("-1", -1),
            ("18446744073709551615", -1),
        ] {
            assert_eq!(
                digest(&ints, item.as_bytes()).ok(),
                ints.hasher().digest(key).ok()
            );
        }
        for item in [
            "",
            "7.0",
            " 7",
            "0x7",
            "18446744073709551616",
            "-9223372036854775809",
        ] {
            assert!(digest(&ints, item.as_bytes()).is_err(), "{item}");
        }

        let bytes = filter_of(KeyType::Hex);
        for item in ["00ff", "00FF", "0x00ff", r"\x00ff"] {
            assert_eq!(
                digest(&bytes, item.as_bytes()).ok(),
                bytes.hasher().digest(b"\0\xff").ok()
            );
        }
        for item in ["0ff", "00 ff", "zz"] {
            assert!(digest(&bytes, item.as_bytes()).is_err(), "{item}");
        }
    }

    #[test]
    fn every_change_by_a_repeated_key_is_replicated() {
        for &kind in Kind::ALL {
            let hasher = Hasher::new(HashFunction::SipHash13);
            let mut filter = Filter::create(plan(kind, 100, 0.01).unwrap(), hasher).unwrap();
            filter.insert("a").unwrap();
            let before = filter.clone();
            filter.insert("a").unwrap();
            assert_eq!(records_repeats(&filter), filter != before, "{kind:?}");
        }
    }
}
