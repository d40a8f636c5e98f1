//! What a sender announces, and how its transfer is going.

/// A file or patch that will come in numbered pieces. An equal offer names the same bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Offer {
    /// Any number that tells these bytes from others of their length, such as the new list's serial.
    pub id: u32,
    /// The length of the file or patch.
    pub len: u32,
    /// The length of every piece but the last. The chip's write size must divide it.
    pub piece_bytes: u32,
    /// Whether it is a patch of the newest list, and not a whole file.
    pub is_patch: bool,
}

/// Where a transfer stands after a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Progress {
    /// There is more to do: step again.
    Working,
    /// Nothing can be done until pieces come. This is the first that is missing.
    Missing(u32),
    /// The new list answers.
    Committed,
}
