//! Serves a Bloomwire file, whose key type says how an item spells a key.

use bloomwire::{Ability, Digest, Filter, KeyType, View};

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
    if hasher.key_type() == KeyType::Text {
        return Ok(hasher.digest(item)?);
    }
    let mut key = Vec::new();
    hasher.key_type().decode(item, &mut key)?;
    Ok(match (hasher.key_type(), key.first_chunk()) {
        (KeyType::Int, Some(&bytes)) => hasher.digest(u64::from_le_bytes(bytes))?,
        _ => hasher.digest(&key)?,
    })
}

/// Whether the filter holds domains or addresses, and so takes items in place of digests.
pub fn is_blocklist(filter: &Filter) -> bool {
    filter.hasher().key_type().is_blocklist()
}

/// Whether the item may be present at the time `now`, or else at the filter's own time.
pub fn contains(filter: &Filter, item: &[u8], now: Option<u64>) -> Result<bool> {
    if is_blocklist(filter) {
        // Unlike `contains`, a batch reports an item that cannot be read.
        let mut found = [true];
        filter.contains_batch(&[item], &mut found)?;
        return Ok(found[0]);
    }
    let digest = digest(filter, item)?;
    Ok(match filter.clock() {
        Ok(clock) => filter.contains_at(digest, now.unwrap_or(clock.now))?,
        Err(_) => filter.contains(digest),
    })
}

/// Whether the item has a form that the filter takes.
pub fn check(filter: &Filter, item: &[u8]) -> Result<()> {
    if !is_blocklist(filter) {
        return digest(filter, item).map(drop);
    }
    let as_exception = |error| contains(filter, item.strip_prefix(b"@@").ok_or(error)?, None);
    contains(filter, item, None).or_else(as_exception).map(drop)
}

/// Adds an item at the filter's own time, and says whether it was new.
pub fn insert(filter: &mut Filter, item: &[u8]) -> Result<bool> {
    let new = match filter.clock() {
        Ok(clock) => filter.insert_at(digest(filter, item)?, clock.now),
        Err(_) if is_blocklist(filter) => filter.insert(item),
        Err(_) => filter.insert(digest(filter, item)?),
    };
    new.map_err(refusal(filter, "add items"))
}

/// Words an error of the core, naming the kind if it cannot do `action`.
pub fn refusal(
    filter: &Filter,
    action: &'static str,
) -> impl FnOnce(bloomwire::Error) -> Error + use<> {
    let kind = filter.geometry().kind();
    move |error| match error {
        bloomwire::Error::Unsupported => Error::Refused(format!("{kind} filters cannot {action}")),
        bloomwire::Error::NotRemovable => Error::Refused(format!(
            "this elastic filter cannot {action}: reserve it with REMOVABLE"
        )),
        other => other.into(),
    }
}

/// Whether adding a key that is already present can change the filter. A blocklist stores an entry
/// even if a wider one covers it.
pub fn records_repeats(filter: &Filter) -> bool {
    let (geometry, forgetting) = (filter.geometry(), [Ability::Turn, Ability::Expire]);
    is_blocklist(filter)
        || geometry.is_removable()
        || forgetting.iter().any(|&it| geometry.kind().supports(it))
}

#[cfg(test)]
mod tests {
    use bloomwire::{HashFunction, Hasher, Kind, plan};

    use super::*;

    #[test]
    #[cfg(target_arch = "x86_64")]
    fn a_loaded_filter_uses_simd_though_the_core_has_no_std() {
        let file = Filter::new(100, 0.01).unwrap().to_bytes().unwrap();
        let kernel = load(&file, Budget(&|| None)).unwrap().kernel();
        assert_eq!(kernel.name() != "scalar", is_x86_feature_detected!("avx2"));
    }

    #[test]
    fn every_change_by_a_repeated_key_is_replicated() {
        for &kind in Kind::ALL
            .iter()
            .filter(|kind| kind.supports(Ability::Insert))
        {
            let hasher = Hasher::new(HashFunction::SipHash13);
            let mut filter = Filter::create(plan(kind, 100, 0.01).unwrap(), hasher).unwrap();
            filter.insert("a").unwrap();
            if kind.supports(Ability::Expire) {
                filter.start_clock(10, 0).unwrap();
                filter.advance(10).unwrap();
            }
            let before = filter.clone();
            filter.insert("a").unwrap();
            assert_eq!(records_repeats(&filter), filter != before, "{kind:?}");
        }
    }
}
