//! Bloomwire, through its Rust API.

use anyhow::{Context, Result, bail};
use bloomwire::{Filter, HashFunction, Heap, Kernel, OffsetKeys};
use bloomwire::{hash::HashType, hash::Mix64, kinds::Blocked};

use super::peers::Peer;
use super::single::{self, Key, Single};
use super::{Call, Subject};
use crate::keys::Keys;

impl Single for Filter {
    #[inline(always)]
    fn insert_one(&mut self, key: impl Key) {
        self.insert(key).expect("there is no length rule");
    }

    #[inline(always)]
    fn contains_one(&self, key: impl Key) -> bool {
        self.contains(key)
    }
}

/// A typed filter. Only a type can leave the test for spellings out of single calls.
pub struct Inlined<H>(pub Filter<Heap, Blocked, H>);

impl<H: HashType> Single for Inlined<H> {
    #[inline(always)]
    fn insert_one(&mut self, key: impl Key) {
        self.0.insert(key).expect("there is no length rule");
    }

    #[inline(always)]
    fn contains_one(&self, key: impl Key) -> bool {
        self.0.contains(key)
    }
}

impl<H: HashType> Peer for Inlined<H> {
    fn size_in_bits(&self) -> usize {
        self.0.payload().len() * 8
    }

    fn empty(&mut self) {
        self.0.clear();
    }
}

/// Evaluates `$body` with `$batch` as each shape's own type of batch. Offsets are checked inside
/// the timing, as they are for a user.
macro_rules! with_batch {
    ($keys:expr, |$batch:ident| $body:expr) => {
        match $keys {
            Keys::Ints($batch) => $body,
            Keys::Ids($batch) => $body,
            Keys::Digests($batch) => $body,
            Keys::Text(bytes, offsets) => {
                let $batch = &OffsetKeys::new(bytes, offsets)?;
                $body
            }
        }
    };
}

impl Subject for Filter {
    fn bits(&self) -> u64 {
        self.payload().len() as u64 * 8
    }

    fn clear(&mut self) {
        Filter::clear(self);
    }

    fn insert(&mut self, keys: Keys, call: Call) -> Result<()> {
        match (call, keys) {
            (Call::Single, _) => single::insert(self, keys),
            (Call::Batch, _) => Ok(with_batch!(keys, |batch| self.insert_batch(batch))?),
            (Call::TwoThreads, Keys::Ints(keys)) => Ok(self.insert_parallel(keys, 2)?),
            (Call::TwoThreads, _) => bail!("threads are timed with u64 keys"),
        }
    }

    fn query(&self, keys: Keys, call: Call, answers: &mut [bool]) -> Result<()> {
        match call {
            Call::Single => single::query(self, keys, answers),
            Call::Batch => Ok(with_batch!(keys, |batch| self.contains_batch(batch, answers))?),
            Call::TwoThreads => bail!("queries are timed on one thread"),
        }
    }

    fn fastest_call(&self) -> Call {
        Call::Batch
    }

    fn ints_only(&self) -> bool {
        self.hasher().hash() == HashFunction::Mix64
    }

    /// The setting is a kernel's name.
    fn tune(&mut self, setting: Option<&str>) -> Result<()> {
        self.set_kernel(kernel(setting)?);
        Ok(())
    }
}

/// The typed filter for integers.
impl Subject for Filter<Heap, Blocked, Mix64> {
    fn bits(&self) -> u64 {
        self.payload().len() as u64 * 8
    }

    fn clear(&mut self) {
        Filter::clear(self);
    }

    fn insert(&mut self, keys: Keys, call: Call) -> Result<()> {
        match (call, keys) {
            (Call::Single, Keys::Ints(keys)) => {
                for &key in keys {
                    Filter::insert(self, key)?;
                }
                Ok(())
            }
            _ => bail!("the typed filter is timed with single u64 keys"),
        }
    }

    fn query(&self, keys: Keys, call: Call, answers: &mut [bool]) -> Result<()> {
        let (Call::Single, Keys::Ints(keys)) = (call, keys) else {
            bail!("the typed filter is timed with single u64 keys");
        };
        for (&key, answer) in keys.iter().zip(answers) {
            *answer = self.contains(key);
        }
        Ok(())
    }

    fn fastest_call(&self) -> Call {
        Call::Single
    }

    fn ints_only(&self) -> bool {
        true
    }

    fn tune(&mut self, setting: Option<&str>) -> Result<()> {
        self.set_kernel(kernel(setting)?);
        Ok(())
    }
}

fn kernel(name: Option<&str>) -> Result<Kernel> {
    name.map_or(Ok(Kernel::best()), |name| {
        Kernel::available()
            .find(|kernel| kernel.name() == name)
            .with_context(|| format!("this CPU has no kernel named {name}"))
    })
}
