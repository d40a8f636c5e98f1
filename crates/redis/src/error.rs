//! Error replies. Clients match on RedisBloom's texts, so those are kept to the letter.

use bloomwire::KeyType;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("ERR not found")]
    NotFound,
    #[error("WRONGTYPE Operation against a key holding the wrong kind of value")]
    WrongType,
    #[error("ERR item exists")]
    Exists,
    #[error("ERR non scaling filter is full")]
    Full,
    #[error("OOM not enough memory for {0} more bytes of filter")]
    OutOfMemory(u64),
    /// A whole reply, with its `ERR` if it has one.
    #[error("{0}")]
    Text(&'static str),
    /// The same, made for the occasion.
    #[error("{0}")]
    Whole(String),
    /// A library's account of what it refused.
    #[error("ERR {0}")]
    Refused(String),
}

impl Error {
    pub const NATIVE: Self = Self::Text("ERR the key holds a Bloomwire filter: use BLOOMWIRE.INFO");
}

impl From<bloomwire::Error> for Error {
    fn from(error: bloomwire::Error) -> Self {
        match error {
            bloomwire::Error::SecretRequired => {
                Self::Text("ERR the file was built with a secret, which the server cannot keep")
            }
            bloomwire::Error::OutOfMemory => Self::Text("OOM not enough memory for the filter"),
            bloomwire::Error::Spelling(KeyType::Hex) => {
                Self::Text("ERR this filter's items are hex, with two digits for each byte")
            }
            bloomwire::Error::Spelling(KeyType::Int) => {
                Self::Text("ERR this filter's items are decimal integers of up to 64 bits")
            }
            bloomwire::Error::Spelling(KeyType::Domain) => {
                Self::Text("ERR this filter's items are domain names")
            }
            bloomwire::Error::Spelling(KeyType::Ip) => {
                Self::Text("ERR this filter's items are IP addresses, blocks or ranges")
            }
            other => Self::Refused(other.to_string()),
        }
    }
}

impl From<bloomwire_foreign::Error> for Error {
    fn from(error: bloomwire_foreign::Error) -> Self {
        use bloomwire_foreign::Error as Foreign;
        match error {
            Foreign::Full => Self::Full,
            Foreign::OutOfMemory(bytes) => Self::OutOfMemory(bytes),
            Foreign::Malformed(_) => Self::Text("ERR received bad data"),
            Foreign::ChunkOutside => Self::Text("ERR invalid offset - no link found"),
            Foreign::ChunkTooLong => Self::Text("ERR invalid chunk - Too big for current filter"),
            other => Self::Refused(other.to_string()),
        }
    }
}
