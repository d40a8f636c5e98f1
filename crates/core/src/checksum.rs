//! CRC-32 (ISO-HDLC): fast where there is room for tables, small where there is not.

#[cfg(not(any(target_os = "none", target_family = "wasm")))]
pub(crate) use crc32fast::{Hasher as Crc, hash as of};

#[cfg(any(target_os = "none", target_family = "wasm"))]
pub(crate) use small::{Crc, of};

#[cfg(any(target_os = "none", target_family = "wasm"))]
mod small {
    use crc::{CRC_32_ISO_HDLC, Digest, NoTable};

    static ALGORITHM: crc::Crc<u32, NoTable> = crc::Crc::<u32, NoTable>::new(&CRC_32_ISO_HDLC);

    pub(crate) struct Crc(Digest<'static, u32, NoTable>);

    impl Crc {
        #[inline(always)]
        pub(crate) fn new() -> Self {
            Self(ALGORITHM.digest())
        }

        #[inline(always)]
        pub(crate) fn update(&mut self, bytes: &[u8]) {
            self.0.update(bytes);
        }

        #[inline(always)]
        pub(crate) fn finalize(self) -> u32 {
            self.0.finalize()
        }
    }

    #[inline(never)]
    pub(crate) fn of(bytes: &[u8]) -> u32 {
        ALGORITHM.checksum(bytes)
    }
}
