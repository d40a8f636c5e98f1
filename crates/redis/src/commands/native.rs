//! Commands that only Bloomwire's own filters have.

use std::ffi::CStr;

use bloomwire::{Ability, ClockUnit, Filter, HashFunction, Hasher, KeyType, Kind, Sizing, Unicode};

use super::{Arguments, Update, number, one_of};
use crate::clock;
use crate::error::Error::{self, Text};
use crate::error::Result;
use crate::reply::Reply;
use crate::value::Value;

/// What `BLOOMWIRE.RESERVE` is asked for.
#[derive(Default)]
struct Request<'a> {
    sizing: Sizing,
    rate: f64,
    has_capacity: bool,
    kind: Option<Kind>,
    hash: HashFunction,
    seed: u64,
    key_type: KeyType,
    /// Whether a number or id is another key in each spelling, if the request says.
    verbatim: Option<bool>,
    ignore_case: bool,
    unicode: Option<Unicode>,
    metadata: &'a [u8],
    /// In milliseconds.
    duration: Option<u64>,
    start: Option<u64>,
}

fn duration(word: &[u8]) -> Option<u64> {
    let duration = humantime::parse_duration(str::from_utf8(word).ok()?).ok()?;
    let milliseconds = duration.as_nanos().div_ceil(1_000_000);
    milliseconds.try_into().ok().filter(|&time| time > 0)
}

impl<'a> Request<'a> {
    fn parse(arguments: Arguments<'a>) -> Result<Self> {
        let rate = number(arguments[0]).ok_or(Text("ERR bad error rate"))?;
        let mut request = Self {
            sizing: Sizing::new().rate(rate),
            rate,
            ..Self::default()
        };
        let mut words = arguments[1..].iter().peekable();
        if let Some(keys) = words.next_if(|word| !word.first().is_some_and(u8::is_ascii_alphabetic))
        {
            let keys = number(keys).ok_or(Text("ERR bad capacity"))?;
            (request.sizing, request.has_capacity) = (request.sizing.keys(keys), true);
        }
        while let Some(word) = words.next() {
            let word = word.to_ascii_uppercase().escape_ascii().to_string();
            let refuse = |problem| Error::Refused(format!("{word:.40} {problem}"));
            let mut value = || words.next().copied().ok_or_else(|| refuse("needs a value"));
            let not_a_number = || refuse("is not a whole number in range");
            match &*word {
                "KIND" => {
                    let all = Kind::ALL.iter().copied();
                    let kinds = Vec::from_iter(all.filter(|kind| kind.supports(Ability::Insert)));
                    request.kind = Some(one_of(&word, value()?, &kinds, Kind::name)?);
                }
                "FOR" => {
                    let bad = || refuse("is a duration with its unit, such as 500ms, 10m or 24h");
                    request.duration = Some(duration(value()?).ok_or_else(bad)?);
                }
                "AT" => request.start = Some(number(value()?).ok_or_else(not_a_number)?),
                "GENERATIONS" => {
                    let generations = number(value()?).ok_or_else(not_a_number)?;
                    request.sizing = request.sizing.generations(generations);
                }
                "MAXKEYS" => {
                    let keys = number(value()?).ok_or_else(not_a_number)?;
                    request.sizing = request.sizing.max_keys(keys);
                }
                "REMOVABLE" => request.sizing = request.sizing.removable(true),
                "HASH" => {
                    request.hash = one_of(&word, value()?, HashFunction::ALL, HashFunction::name)?
                }
                "SEED" => request.seed = number(value()?).ok_or_else(not_a_number)?,
                "KEYTYPE" => {
                    request.key_type = one_of(&word, value()?, KeyType::ALL, KeyType::name)?
                }
                "VERBATIM" => request.verbatim = Some(true),
                "SPELLINGS" => request.verbatim = Some(false),
                "IGNORECASE" => request.ignore_case = true,
                "UNICODE" => {
                    request.unicode = Some(one_of(&word, value()?, Unicode::ALL, Unicode::name)?)
                }
                "METADATA" => request.metadata = value()?,
                _ => return Err(refuse("is not an option of BLOOMWIRE.RESERVE")),
            }
        }
        Ok(request)
    }

    /// As on the command line, a window with a duration is a timed filter.
    ///
    /// A primary always passes on `KIND`. So a replayed command without it was stored when every
    /// strict filter was classic by default.
    fn sizing(&self, replayed: bool) -> Result<Sizing> {
        let grows = matches!(
            (self.kind, self.duration),
            (None | Some(Kind::Elastic), None)
        );
        if !(self.has_capacity || grows) {
            return Err(Text("ERR only an elastic filter needs no capacity"));
        }
        match (self.kind, self.duration) {
            (None | Some(Kind::Window | Kind::Timed), Some(_)) => Ok(self.sizing.kind(Kind::Timed)),
            (Some(_), Some(_)) => Err(Text("ERR FOR needs KIND window")),
            (Some(Kind::Timed), None) => Err(Text("ERR a timed filter needs FOR and a duration")),
            (Some(kind), None) => Ok(self.sizing.kind(kind)),
            (None, None) if replayed && self.rate < 0.001 => Ok(self.sizing.kind(Kind::Classic)),
            (None, None) => Ok(self.sizing),
        }
    }

    /// A primary always passes on `VERBATIM` or `SPELLINGS`. So a replayed command with neither was
    /// stored when every filter was verbatim.
    fn hasher(&self, replayed: bool) -> Result<Hasher> {
        let folds = self.ignore_case || self.unicode.is_some();
        if folds && (self.key_type != KeyType::Text || self.hash == HashFunction::Mix64) {
            return Err(Text("ERR IGNORECASE and UNICODE are for text items"));
        }
        if self.hash == HashFunction::Mix64 && !matches!(self.key_type, KeyType::Int | KeyType::Hex)
        {
            return Err(Text("ERR HASH mix64 needs KEYTYPE int"));
        }
        let hasher = Hasher::new(self.hash)
            .with_verbatim(self.verbatim.unwrap_or(replayed))
            .with_seed(self.seed)
            .with_key_type(self.key_type)
            .with_key_length(if self.key_type == KeyType::Int { 8 } else { 0 })
            .with_ignore_case(self.ignore_case);
        Ok(self
            .unicode
            .map_or(hasher, |rule| hasher.with_unicode(rule)))
    }
}

/// `rate [capacity] [option…]`.
pub fn reserve(update: &mut Update, arguments: Arguments) -> Result<Reply<'static>> {
    let request = Request::parse(arguments)?;
    let (geometry, hasher) = (
        request.sizing(update.replayed)?.plan()?,
        request.hasher(update.replayed)?,
    );
    if update.exists()? {
        return Err(Error::Exists);
    }
    let planned = geometry.for_key_type(hasher.key_type())?;
    update.budget.require(planned.bytes())?;
    let mut filter = Filter::create(geometry, hasher)?;
    filter.set_metadata(request.metadata)?;
    let mut words = Vec::from_iter(arguments.iter().map(|&word| word.into()));
    words.push(
        if hasher.verbatim() {
            "VERBATIM"
        } else {
            "SPELLINGS"
        }
        .into(),
    );
    words.extend(["KIND".into(), geometry.kind().name().into()]);
    if let Some(duration) = request.duration {
        let start = request.start.filter(|_| update.replayed);
        let start = start.or(clock::now_in(ClockUnit::Millis)).unwrap_or(0);
        filter.start_clock(duration, start)?;
        filter.set_clock_unit(ClockUnit::Millis)?;
        words.extend(["AT".into(), start.to_string().into()]);
    }
    update.store(Value::File(filter), Some((c"bloomwire.reserve", words)));
    Ok(Reply::OK)
}

/// Before an add, brings a timed filter up to this server's time. A replayed add does not: it
/// follows the `BLOOMWIRE.ADVANCE` that this passes on.
pub fn tick(update: &mut Update) -> Result<()> {
    let replayed = update.replayed;
    match update.value()? {
        Value::File(filter) if !replayed && filter.geometry().kind().supports(Ability::Expire) => {
            advance_to(update, u64::MAX)
        }
        _ => Ok(()),
    }
}

/// A client cannot go past the server's time, which would forget items early.
fn advance_to(update: &mut Update, time: u64) -> Result<()> {
    let replayed = update.replayed;
    let value = update.value()?;
    if value.lacks_unit() {
        return Err(Text(
            "ERR the filter does not record what its clock counts: load it with UNIT s, ms, us or ns",
        ));
    }
    let untimed = Text("ERR the key does not hold a timed filter");
    let Value::File(filter) = value else {
        return Err(untimed);
    };
    let now = clock::now(filter).ok_or(untimed)?;
    let time = if replayed { time } else { time.min(now) };
    if filter.advance(time)? {
        update.changed_as((c"bloomwire.advance", vec![time.to_string().into()]));
    }
    Ok(())
}

pub fn advance(update: &mut Update, arguments: Arguments) -> Result<Reply<'static>> {
    let time = number(arguments[0]).ok_or(Text("ERR bad time"))?;
    advance_to(update, time).map(|()| Reply::OK)
}

pub fn info<'a>(value: Result<&'a Value>, _: Arguments) -> Result<Reply<'a>> {
    let filter = match value? {
        Value::File(filter) => filter,
        Value::Chain(_) => return Err(Text("ERR the key holds a RedisBloom filter: use BF.INFO")),
        Value::Cf(_) => return Err(Text("ERR the key holds a RedisBloom filter: use CF.INFO")),
    };
    let (geometry, hasher, keys) = (filter.geometry(), filter.hasher(), filter.estimated_keys());
    let fill = match geometry.capacity() {
        0 => Reply::Null,
        capacity => Reply::Fraction(keys / capacity as f64),
    };
    let clock = filter.clock().ok();
    let duration = clock.and_then(|clock| {
        let nanoseconds = clock.unit.length()?.as_nanos() * u128::from(clock.duration);
        u64::try_from(nanoseconds.div_ceil(1_000_000))
            .ok()
            .map(Reply::count)
    });
    let unit = clock.map(|clock| Reply::text(clock::unit_name(clock.unit)));
    let unicode = hasher.unicode().map(|rule| Reply::text(rule.name()));
    let fields: [(&CStr, Reply); _] = [
        (c"kind", Reply::text(geometry.kind().name())),
        (c"capacity", Reply::count(geometry.capacity())),
        (c"target_rate", Reply::Fraction(geometry.rate())),
        (c"bytes", Reply::count(filter.payload().len() as u64)),
        (c"estimated_keys", Reply::count(keys.round() as u64)),
        (c"estimated_rate", Reply::Fraction(filter.estimated_rate())),
        (c"fill", fill),
        (c"overfull", Reply::Flag(filter.is_overfull())),
        (c"removable", Reply::Flag(geometry.is_removable())),
        (c"duration", duration.unwrap_or(Reply::Null)),
        (c"clock_unit", unit.unwrap_or(Reply::Null)),
        (c"hash", Reply::text(hasher.hash().name())),
        (c"key_type", Reply::text(hasher.key_type().name())),
        (c"verbatim", Reply::Flag(hasher.verbatim())),
        (c"ignore_case", Reply::Flag(hasher.ignore_case())),
        (c"unicode", unicode.unwrap_or(Reply::Null)),
        (c"metadata", Reply::Bytes(filter.metadata().into())),
    ];
    Ok(Reply::Map(fields.into()))
}
