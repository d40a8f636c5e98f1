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
    let kind = filter.geometry().kind();
    [Ability::Remove, Ability::Turn, Ability::Expire]
        .into_iter()
        .any(|ability| kind.supports(ability))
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
