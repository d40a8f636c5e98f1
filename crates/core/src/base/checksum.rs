//! CRC-32 (ISO-HDLC): fast where there is room for tables, small where there is not.

#[cfg(not(any(target_os = "none", target_family = "wasm")))]
pub(crate) use crc32fast::{Hasher as Crc, hash as of};

/// The CRC of `bytes` after those whose CRC is `crc`.
#[cfg(not(any(target_os = "none", target_family = "wasm")))]
pub(crate) fn extend(crc: u32, bytes: &[u8]) -> u32 {
    let mut crc = Crc::new_with_initial(crc);
    crc.update(bytes);
    crc.finalize()
}

#[cfg(any(target_os = "none", target_family = "wasm"))]
pub(crate) use small::{Crc, extend, of};

#[cfg(any(target_os = "none", target_family = "wasm"))]
mod small {
    use crc::CRC_32_ISO_HDLC;

    #[cfg(target_os = "none")]
    type Table = crc::NoTable;
    #[cfg(not(target_os = "none"))]
    type Table = crc::Table<1>;

    /// The CRC of the bytes so far.
    pub(crate) struct Crc(u32);

    impl Crc {
        pub(crate) fn new() -> Self {
            Self(0)
        }

        pub(crate) fn update(&mut self, bytes: &[u8]) {
            self.0 = extend(self.0, bytes);
        }

        pub(crate) fn finalize(self) -> u32 {
            self.0
        }
    }

    pub(crate) fn of(bytes: &[u8]) -> u32 {
        extend(0, bytes)
    }

    /// With this as its only caller, the library's loop for any CRC folds down to ours.
    #[inline(never)]
    pub(crate) fn extend(crc: u32, bytes: &[u8]) -> u32 {
        let algorithm = const { &crc::Crc::<u32, Table>::new(&CRC_32_ISO_HDLC) };
        let mut digest = algorithm.digest_with_initial((!crc).reverse_bits());
        digest.update(bytes);
        digest.finalize()
    }
}
