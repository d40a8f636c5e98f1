//! A filter in serde's data model is its file, as bytes.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::base::heap::Heap;
use crate::base::storage::Storage;
use crate::base::types::{HashType, KindType};
use crate::filter::Filter;
use crate::filter::typed::Typed;

impl<S: Storage, K: KindType, H: HashType> Serialize for Filter<S, K, H> {
    fn serialize<T: Serializer>(&self, serializer: T) -> Result<T::Ok, T::Error> {
        serializer.serialize_bytes(&self.to_bytes().map_err(ser::Error::custom)?)
    }
}

/// Checks the file, as [`Filter::from_bytes`] does. A filter with a secret is refused: read it as
/// bytes, and open those.
impl<'de, K: KindType, H: HashType> Deserialize<'de> for Filter<Heap, K, H> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let file = serde_bytes::ByteBuf::deserialize(deserializer)?;
        Typed::view(&file, None)
            .and_then(|view| view.to_heap())
            .map_err(de::Error::custom)
    }
}
