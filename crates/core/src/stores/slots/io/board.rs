//! What a store needs from the device that it runs on.

use super::flavour;
use crate::base::error::Result;
use crate::stores::slots::check::{self, Verifier};
use crate::stores::slots::layout::Stored;

/// A flash chip, and the firmware that asks a list. The chip's calls say whether they succeeded.
#[flavour(AFIT)]
#[allow(async_fn_in_trait, reason = "firmware's futures stay on their thread")]
pub trait Board {
    /// The type of the verifier.
    type Verifier: Verifier;

    /// Reads up to 64 bytes from any address.
    async fn read(&mut self, address: u32, buffer: &mut [u8]) -> bool;

    /// Programs whole units of the write size, each at most once between erases.
    async fn program(&mut self, address: u32, bytes: &[u8]) -> bool;

    /// Erases one sector.
    async fn erase(&mut self, address: u32) -> bool;

    /// Computes what [`crc`](crate::slots::crc) does.
    fn crc(&mut self, crc: u32, bytes: &[u8]) -> u32 {
        check::crc(crc, bytes)
    }

    /// The verifier, if lists must be signed.
    fn verifier(&mut self) -> Option<&mut Self::Verifier>;

    /// Opens a file that has passed its CRCs, beside the list that answers. An error refuses it.
    async fn open(&mut self, file: &Stored) -> Result<()>;

    /// Makes the file that was just opened answer in place of the old list, or else closes it.
    fn settle(&mut self, file: &Stored, answers: bool);
}
