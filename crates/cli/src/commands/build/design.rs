//! The flags that say what filter to build, and what follows from them.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use bloomwire::advanced::create_blocklist;
use bloomwire::{Ability, ClockUnit, Filter, Geometry, Hasher, KeyType, Kind, Secret, Sizing};
use bloomwire_foreign::{Format, KeyType as Spelling, Size};

use crate::args::{self, DEFAULT_RATE, Hashing, Metadata, SecretFile};
use crate::clock::Timing;
use crate::fill::Overfill;
use crate::foreign::TypeFlag;
use crate::input::{Keys, Purpose, Survey};
use crate::stored::{self, Stored};
use crate::{foreign, number};

#[derive(clap::Args)]
pub struct Design {
    /// The number of keys to plan for [default: the keys read, adjacent repeats once]
    #[arg(short = 'n', long, value_name = "N", value_parser = number::count)]
    capacity: Option<u64>,

    /// The false-positive rate [default: 1%]
    #[arg(short = 'p', long, value_name = "P", value_parser = number::rate, allow_hyphen_values = true)]
    rate: Option<f64>,

    /// Size the filter by bits for each key, in place of -p
    #[arg(long, value_name = "BITS", value_parser = number::bits_per_key, conflicts_with_all = ["rate", "bytes"])]
    bits_per_key: Option<f64>,

    /// Size the filter by the bytes of its payload, in place of -p or -n
    #[arg(long, value_name = "SIZE", value_parser = number::bytes)]
    bytes: Option<u64>,

    /// Size a classic filter to the byte, to be sent as a bare payload: see `bloomwire bare`
    #[arg(long, conflicts_with_all = ["kind", "like", "duration", "max_keys", "removable", "format"])]
    bare: bool,

    /// Take the kind, size, hash and key rules from this filter, so that the two can merge
    #[arg(long, value_name = "FILTER", conflicts_with_all = [
        "capacity", "rate", "bits_per_key", "bytes", "kind", "hashes", "hash", "seed", "ignore_case", "unicode", "prefix", "key_type", "duration", "verbatim", "max_keys", "removable",
    ])]
    pub like: Option<PathBuf>,

    #[command(flatten)]
    timing: Timing,

    /// The kind of filter [default: blocked or classic, as `plan` shows]
    #[arg(long, value_parser = args::kind())]
    kind: Option<Kind>,

    /// Make an elastic filter that takes at most this many keys; fewer save memory [default: 2^32]
    #[arg(long, value_name = "N", value_parser = number::count)]
    max_keys: Option<u64>,

    /// Let keys be removed; with no --kind, the filter is elastic
    #[arg(long)]
    removable: bool,

    /// Make a timed filter, a window that remembers each key this long, such as 24h; -n is the
    /// keys in that time
    #[arg(long = "for", value_name = "TIME", value_parser = number::duration)]
    duration: Option<Duration>,

    /// Fix the number of hashes, k: 4, 8 or 16 for a blocked filter [default: the best]
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u8).range(1..=64))]
    hashes: Option<u8>,

    #[command(flatten)]
    hashing: Hashing,

    /// A public number that chooses which keys are false positives
    #[arg(long, value_name = "N", default_value = "0", value_parser = number::seed, allow_negative_numbers = true)]
    seed: u64,

    #[command(flatten)]
    pub secret: SecretFile,

    /// Keep only the first N bytes of each key
    #[arg(long, value_name = "N")]
    prefix: Option<NonZero<u16>>,

    /// How a line spells a key [default: text; int with --hash mix64]
    #[arg(long, value_name = "TYPE", value_parser = foreign::key_type())]
    key_type: Option<TypeFlag>,

    #[command(flatten)]
    metadata: Metadata,

    #[command(flatten)]
    pub overfill: Overfill,
}

/// A filter that is about to be built.
pub struct Blueprint<'a> {
    design: &'a Design,
    pub hasher: Hasher,
    /// None if it depends on the number of keys.
    pub geometry: Option<Geometry>,
    /// The clock of the filter that this is built like: its unit, duration and time now.
    clock: Option<(ClockUnit, u64, u64)>,
    /// Whether that filter is an exact list.
    pub is_exact: bool,
}

impl Design {
    /// A window with a duration is the timed kind, and a ceiling implies the elastic one.
    pub fn settle_kind(&mut self) -> Result<()> {
        match (self.kind, self.duration) {
            (None | Some(Kind::Window | Kind::Timed), Some(_)) => self.kind = Some(Kind::Timed),
            (Some(kind), Some(_)) => {
                bail!("--for goes with --kind timed or window, and not with {kind}")
            }
            (Some(Kind::Timed), None) => bail!("say how long to remember keys, as in --for 24h"),
            (None, None) if self.max_keys.is_some() || self.removable => {
                self.kind = Some(Kind::Elastic);
            }
            (_, None) => {}
        }
        Ok(())
    }

    /// Where an integer is not its digits, takes a Parquet column's integers as integers, unless
    /// told otherwise. Gives the number of keys that the files promise, or 0.
    pub fn survey(&mut self, keys: &mut Keys, is_foreign: bool) -> Result<u64> {
        if self.key_type.is_none() && self.like.is_none() && !self.hashing.is_for_integers() {
            keys.options.purpose = Purpose::BuildUntyped;
            keys.options.type_by_column = self.hashing.verbatim || is_foreign;
        }
        let survey = Survey::of(keys.sources(), &keys.options)?;
        if survey.integers && keys.options.type_by_column {
            self.key_type = Some(TypeFlag::Shared(Spelling::Int));
            keys.options.type_by_column = false;
        }
        Ok(survey.count.unwrap_or(0))
    }

    /// Builds like the static filter `old`. The flags that first built it may be given again.
    pub fn follow(&mut self, old: &Path) -> Result<()> {
        let kind = *self.kind.get_or_insert(Kind::Static);
        ensure!(kind == Kind::Static, "--amend goes with --kind static");
        let (stated, model) = (self.as_flags_say()?.hasher, self.copied_from(old)?);
        let (name, geometry) = (old.display(), model.plan(1)?);
        ensure!(
            geometry.kind() == kind,
            "{name} is a {} filter, and only a static one can be amended",
            geometry.kind()
        );
        let unstated = Hasher::default();
        let unstated =
            (self.secret.read()?).map_or(Ok(unstated), |it| unstated.with_secret(&it))?;
        ensure!(
            [unstated, model.hasher.with_key_length(stated.key_length())].contains(&stated)
                && self.rate.is_none_or(|rate| rate == geometry.rate()),
            "an amendment keeps the rate, hash and key rules of {name}, and the flags say others; \
             leave those flags out, or build a new base without --amend"
        );
        self.like = Some(old.to_owned());
        Ok(())
    }

    fn spelling(&self) -> TypeFlag {
        let implied = self.hashing.is_for_integers().then_some(Spelling::Int);
        (self.key_type).unwrap_or(TypeFlag::Shared(implied.unwrap_or_default()))
    }

    /// Whether -n, --max-keys, or a size with a rate, says how many keys to plan for.
    pub fn states_capacity(&self) -> bool {
        self.capacity.or(self.max_keys).is_some() || (self.bytes.is_some() && self.rate.is_some())
    }

    /// Whether the rate follows from a size, so that the user cannot know it beforehand.
    pub fn solves_for_rate(&self) -> bool {
        self.rate.is_none() && (self.bytes.is_some() || self.bits_per_key.is_some())
    }

    pub fn foreign(&self, format: Format, allow_empty: bool) -> Result<foreign::Request> {
        let by_rate = Size::Rate(self.rate.unwrap_or(DEFAULT_RATE));
        Ok(foreign::Request {
            format,
            spelling: self.key_type.map(TypeFlag::foreign).transpose()?,
            keys: self.capacity,
            size: self.bits_per_key.map_or(by_rate, Size::BitsPerKey),
            seed: self.seed,
            overfill: self.overfill.overfill,
            allow_empty,
        })
    }

    /// Refuses whatever can be refused before the keys are read.
    pub fn blueprint(&self) -> Result<Blueprint<'_>> {
        let blueprint = match &self.like {
            Some(path) => self.copied_from(path)?,
            None => self.as_flags_say()?,
        };
        if blueprint.kind() != Some(Kind::Static) {
            match blueprint.hasher.key_type().is_blocklist() {
                true => blueprint.create_blocklist(1, 1)?,
                false => blueprint.create(blueprint.plan(1)?, blueprint.hasher)?,
            };
        }
        Ok(blueprint)
    }

    fn copied_from(&self, path: &Path) -> Result<Blueprint<'_>> {
        let file = Stored::open(path)?;
        let model = file.view_unverified(self.secret.read()?)?;
        let clock = if model.geometry().kind().supports(Ability::Expire) {
            let clock = model.clock()?;
            let (unit, now) = self.timing.now(path, clock)?;
            Some((unit, clock.duration, now))
        } else {
            self.timing.check_unused().map(|()| None)?
        };
        Ok(Blueprint {
            design: self,
            hasher: *model.hasher(),
            geometry: Some(*model.geometry()),
            clock,
            is_exact: model.is_exact(),
        })
    }

    fn as_flags_say(&self) -> Result<Blueprint<'_>> {
        self.timing.check_unused()?;
        let key_type = self.spelling().native()?;
        let hasher = self
            .hashing
            .hasher(key_type, self.secret.read()?)?
            .with_seed(self.seed);
        let hasher = (self.prefix).map_or(Ok(hasher), |bytes| args::with_prefix(hasher, bytes))?;
        let geometry = if self.kind == Some(Kind::Static) {
            ensure!(
                (self.capacity, self.bytes, self.bits_per_key, self.hashes)
                    == (None, None, None, None),
                "a static filter is sized by its keys and -p alone"
            );
            Some(self.plan(Some(1))?)
        } else {
            (self.states_capacity() || self.kind == Some(Kind::Elastic))
                .then(|| self.plan(self.capacity))
                .transpose()?
        };
        Ok(Blueprint {
            design: self,
            hasher,
            geometry,
            clock: None,
            is_exact: false,
        })
    }

    fn asked_rate(&self) -> Option<f64> {
        (self.rate).or((!self.solves_for_rate()).then_some(DEFAULT_RATE))
    }

    fn plan(&self, keys: Option<u64>) -> Result<Geometry> {
        self.plan_at(keys, self.asked_rate())
    }

    fn plan_at(&self, keys: Option<u64>, rate: Option<f64>) -> Result<Geometry> {
        let sizing = args::sizing(keys, rate, self.bytes, self.hashes);
        let sizing = (self.bits_per_key.into_iter()).fold(sizing, Sizing::bits_per_key);
        let sizing = self.max_keys.into_iter().fold(sizing, Sizing::max_keys);
        let sizing = self.kind.into_iter().fold(sizing, Sizing::kind);
        let sizing = sizing.removable(self.removable);
        let geometry = if self.bare {
            sizing.plan_bare()
        } else {
            sizing.plan()
        }?;
        if self.solves_for_rate() {
            self.overfill.check_size(&geometry)?;
        }
        Ok(geometry)
    }
}

impl Blueprint<'_> {
    /// None if the kind is the default one for a size that is not known yet.
    pub fn kind(&self) -> Option<Kind> {
        self.geometry
            .map(|geometry| geometry.kind())
            .or(self.design.kind)
    }

    /// Whether hex keys of one length set the length rule. Another filter's rule stays as it is.
    pub fn learns_length(&self) -> bool {
        self.design.like.is_none() && self.hasher.key_type() == KeyType::Hex
    }

    /// The geometry for a list of so many keys.
    pub fn plan(&self, keys: u64) -> Result<Geometry> {
        self.geometry
            .map_or_else(|| self.design.plan(Some(keys.max(1))), Ok)
    }

    /// An empty filter, with its metadata and its clock started.
    pub fn create(&self, geometry: Geometry, hasher: Hasher) -> Result<Filter> {
        let mut filter = self.label(stored::create(geometry, hasher)?)?;
        if let Some((unit, duration, now)) = self.clock {
            filter.start_clock(duration, now)?;
            filter.set_clock_unit(unit)?;
        } else if let Some(duration) = self.design.duration {
            filter.start_wall_clock(duration)?;
        }
        Ok(filter)
    }

    /// An empty filter for a list of domains or addresses, in which a query tries `probes` digests.
    /// One with room for more keys allows for entries at every level.
    pub fn create_blocklist(&self, keys: u64, probes: u32) -> Result<Filter> {
        let design = self.design;
        let (geometry, rate) = match (self.geometry, &design.like) {
            (Some(model), Some(_)) => (model, model.rate()),
            (stated, _) => {
                let (keys, probes) = match stated {
                    Some(_) => (design.capacity, self.hasher.key_type().most_probes()),
                    None => (Some(keys.max(1)), probes),
                };
                let (asked, probes) = (design.asked_rate(), f64::from(probes));
                let geometry = design.plan_at(keys, asked.map(|rate| rate / probes))?;
                (
                    geometry,
                    asked.unwrap_or((geometry.rate() * probes).min(1.0)),
                )
            }
        };
        let filter = self.label(create_blocklist(geometry, self.hasher, rate)?)?;
        if design.solves_for_rate() {
            design.overfill.check_size(filter.geometry())?;
        }
        Ok(filter)
    }

    pub fn secret(&self) -> Result<Option<Secret>> {
        self.design.secret.read()
    }

    /// Gives the filter its metadata.
    pub fn label(&self, mut filter: Filter) -> Result<Filter> {
        self.design.metadata.apply(&mut filter).map(|()| filter)
    }
}
