/// Why a filter could not be read, made or changed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes break the format's rules.
    #[error("malformed filter: {0}")]
    Malformed(String),
    /// The bytes use a part of the format that this crate does not implement.
    #[error("{0} is not supported")]
    Unsupported(String),
    /// The format cannot meet the request.
    #[error("{0}")]
    Parameter(String),
    /// The text does not spell a key of the expected type.
    #[error("{0}")]
    Key(String),
    /// A Parquet file's footer or filters could not be read.
    #[error("{0}")]
    ParquetFile(String),
    /// The allocator, or the caller's limit, refused this many bytes.
    #[error("not enough memory for {0} bytes")]
    OutOfMemory(u64),
    /// A non-scaling RedisBloom filter already holds as many keys as its capacity.
    #[error("the non-scaling filter is full")]
    Full,
    /// A RedisBloom chunk starts outside every layer.
    #[error("the chunk starts outside the filter")]
    ChunkOutside,
    /// A RedisBloom chunk runs past the end of its layer.
    #[error("the chunk runs past the end of its layer")]
    ChunkTooLong,
    /// A database's folder, or a file in it, could not be read.
    #[error("{0}")]
    Database(String),
}

impl From<bytes::TryGetError> for Error {
    fn from(_: bytes::TryGetError) -> Self {
        Self::Malformed("it ends inside a header".into())
    }
}

impl From<leb128::read::Error> for Error {
    fn from(_: leb128::read::Error) -> Self {
        Self::Malformed("a variable-length integer is cut short or too long".into())
    }
}

/// Returns the named variant of [`Error`], with a formatted message, unless the condition holds.
macro_rules! require {
    ($condition:expr, $variant:ident, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::$variant(format!($($message)+)));
        }
    };
}
pub(crate) use require;

pub(crate) fn check_rate(rate: f64) -> Result<(), Error> {
    require!(
        rate > 0.0 && rate < 1.0,
        Parameter,
        "the rate p must be above 0 and below 1, not {rate}"
    );
    Ok(())
}
