//! Copying filters, changing their type, and naming their metadata.

use core::marker::PhantomData;

use super::{Filter, Route};
use crate::base::error::Result;
#[cfg(feature = "alloc")]
use crate::base::heap::Heap;
use crate::base::storage::{Borrowed, Fixed, Storage, StorageMut, check_metadata};
use crate::base::types::{self, HashType, KindType};

impl<S, K: KindType, H: HashType> Filter<S, K, H> {
    /// The same filter, with its kind and hash in its type. Nothing is copied. If they are others,
    /// the error names both, and the filter is dropped: ask its geometry and hasher first to keep it.
    pub fn into_typed<L: KindType, G: HashType>(self) -> Result<Filter<S, L, G>> {
        types::check::<L, G>(
            self.geometry.kind,
            self.hasher.function,
            self.hasher.needs(),
        )?;
        Ok(self.recast(|storage| storage))
    }

    /// The same filter, with its kind and hash known only at run time. Nothing is copied.
    pub fn into_dynamic(self) -> Filter<S> {
        self.recast(|storage| storage)
    }

    /// The same filter in another type, which must fit it.
    #[inline(always)]
    pub(crate) fn recast<T, L, G>(self, map: impl FnOnce(S) -> T) -> Filter<T, L, G> {
        let Self {
            geometry,
            hasher,
            kernel,
            route,
            storage,
            ..
        } = self;
        Filter {
            geometry,
            hasher,
            kernel,
            route,
            storage: map(storage),
            types: PhantomData,
        }
    }
}

#[cfg(feature = "alloc")]
impl<S: Storage, K: KindType, H: HashType> Filter<S, K, H> {
    /// A copy on the heap.
    pub fn to_heap(&self) -> Result<Filter<Heap, K, H>> {
        Ok(Filter::assemble(
            self.geometry,
            self.hasher,
            Heap::copy_of(&self.storage)?,
        ))
    }
}

impl<S: StorageMut, K: KindType, H: HashType> Filter<S, K, H> {
    /// Becomes a copy of `other`, but for the metadata. This loads a file into a `static`.
    pub fn copy_from(&mut self, other: &Filter<impl Storage, K, H>) -> Result<()> {
        self.refuse_blocklist().and(other.refuse_blocklist())?;
        self.storage.resize(other.payload().len())?;
        self.storage
            .payload_mut()
            .iter_mut()
            .zip(other.payload())
            .for_each(|(to, from)| *to = *from);
        (self.geometry, self.hasher) = (other.geometry, other.hasher);
        self.route = Route::of(&self.geometry, &self.hasher);
        Ok(())
    }
}

#[cfg(feature = "alloc")]
impl<K: KindType, H: HashType> Filter<Heap, K, H> {
    /// Copies up to 65,535 bytes of the user's own, such as a list's version, to be saved with
    /// the filter.
    pub fn set_metadata(&mut self, metadata: &[u8]) -> Result<()> {
        match self.is_blocklist() {
            true => self.set_own_metadata(metadata),
            false => self.storage.set_metadata(metadata),
        }
    }
}

impl<const N: usize, K, H> Filter<Fixed<N>, K, H> {
    /// Names up to 65,535 bytes of the user's own, to be saved with the filter.
    pub fn set_metadata(&mut self, metadata: &'static [u8]) -> Result<()> {
        check_metadata(metadata).map(|()| self.storage.metadata = metadata)
    }
}

impl<'a, K: KindType, H: HashType> Filter<Borrowed<'a>, K, H> {
    /// Names up to 65,535 bytes of the user's own, to be saved with the filter.
    pub fn set_metadata(&mut self, metadata: &'a [u8]) -> Result<()> {
        self.refuse_blocklist()?;
        check_metadata(metadata).map(|()| self.storage.metadata = metadata)
    }
}
