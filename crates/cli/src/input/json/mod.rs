//! Takes keys from JSON: values one after another, as JSON lines are, or the items of a list.

mod path;
mod start;

use anyhow::{Context, Result, anyhow, bail, ensure};
use jiter::Jiter;
use memchr::memchr2;

use super::batch::{Batch, Origin};
use super::bytes::{BOM, CHUNK, MAX_LINE, count_lines, line_end, quote_all};
use super::column::Column;
use super::keyless::Keyless;
use super::options::{Options, Purpose};
use super::strings::Strings;
use super::text::Ahead;
use path::{Fault, Search};

pub use start::is_next;

pub struct Json {
    text: Ahead,
    values: Values,
    /// Whether all that has been read is parsed, as far as it can be.
    starved: bool,
    ended: bool,
}

/// Where the parser is, with regard to a list that is not inside another value.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Outside,
    BeforeFirst,
    BeforeItem,
    AfterItem,
}

struct Values {
    options: Options,
    path: Option<String>,
    /// The path in a list of lists, whose columns count from 1 as any table's do.
    path_in_list: Option<String>,
    /// Both paths of each later part of a key, and whether any value has had that field.
    others: Vec<([String; 2], bool)>,
    place: Place,
    line: u64,
    keyless: Keyless,
    /// The first object's fields, until some object turns out to have the one wanted.
    fields: Option<Vec<String>>,
    has_field: bool,
}

impl Json {
    pub fn new(text: Ahead, options: &Options) -> Self {
        let values = Values {
            options: options.clone(),
            path: options.column().map(Column::to_string),
            path_in_list: options.column().map(in_list),
            place: Place::Outside,
            line: 1,
            others: (options.columns.iter().skip(1))
                .map(|column| ([column.to_string(), in_list(column)], false))
                .collect(),
            keyless: Keyless::default(),
            fields: None,
            has_field: false,
        };
        Self {
            text,
            values,
            starved: false,
            ended: false,
        }
    }

    /// Parses what one read brings. The value that it ends in goes to a later batch.
    pub fn read(&mut self, batch: &mut Batch) -> Result<bool> {
        if self.ended {
            return Ok(false);
        }
        if std::mem::replace(&mut self.starved, true) {
            // A long value is parsed from its start each time, so it is tried at doubling lengths.
            let held = self.text.peek().len();
            let enough = if held > 8 * CHUNK {
                (2 * held).min(MAX_LINE + 2)
            } else {
                0
            };
            self.text.more()?;
            self.text.peek_until(|text| text.len() >= enough)?;
        }
        batch.origin = Origin::Json;
        self.ended = self.text.ended();
        let (values, text) = (&mut self.values, self.text.settled());
        let mut at = 0;
        while let step = values.step(&text[at..], self.ended, batch)
            && let Some(length) = step.with_context(|| format!("line {}", values.line))?
        {
            at += length;
        }
        ensure!(
            text.len() - at <= MAX_LINE,
            "line {}: the JSON value is longer than 16 MiB, the limit; if it holds a list, \
             `jq -c '.NAME[]'` gives the items",
            values.line
        );
        self.text.consume(at);
        if self.ended {
            values.finish(batch)?;
        }
        Ok(true)
    }
}

/// A column's path in a list of lists.
fn in_list(column: &Column) -> String {
    match column {
        Column::Index(index) => index.to_string(),
        Column::Name(path) => path.clone(),
    }
}

fn spaces(text: &[u8]) -> usize {
    text.iter().take_while(|byte| b" \t".contains(byte)).count()
}

impl Values {
    /// Takes one mark, line end or value from the start of `text`, and gives its length. Gives
    /// nothing if there is no whole one.
    #[inline]
    fn step(&mut self, text: &[u8], ended: bool, batch: &mut Batch) -> Result<Option<usize>> {
        let indent = spaces(text);
        let rest = &text[indent..];
        let mark = self.options.comment.as_deref().map(str::as_bytes);
        let length = match (rest, self.place) {
            ([], _) => return Ok(None),
            ([b'\r' | b'\n', ..], _) => {
                self.line += 1;
                line_end(rest)
            }
            _ if rest.starts_with(BOM) => BOM.len(),
            _ if mark.is_some_and(|mark| rest.starts_with(mark)) => {
                let end = memchr2(b'\r', b'\n', rest).or(ended.then_some(rest.len()));
                return Ok(end.map(|end| indent + end));
            }
            _ if !ended
                && [BOM]
                    .into_iter()
                    .chain(mark)
                    .any(|mark| mark.starts_with(rest)) =>
            {
                return Ok(None);
            }
            ([b'[', ..], Place::Outside) => self.go_to(Place::BeforeFirst),
            ([b']', ..], Place::BeforeFirst | Place::AfterItem) => self.go_to(Place::Outside),
            ([b',', ..], Place::AfterItem) => self.go_to(Place::BeforeItem),
            (_, Place::AfterItem) => return Err(self.unsound("expected `,` or `]`")),
            _ => return self.value(text, indent, ended, batch),
        };
        Ok(Some(indent + length))
    }

    fn go_to(&mut self, place: Place) -> usize {
        self.place = place;
        1
    }

    fn value(
        &mut self,
        text: &[u8],
        start: usize,
        ended: bool,
        batch: &mut Batch,
    ) -> Result<Option<usize>> {
        let (value, before) = (&text[start..], batch.text.spans.len());
        let path = match (value[0], &self.path) {
            (b'[', None) => {
                bail!("this is a list of lists, so choose its keys with --column NUMBER")
            }
            (b'[', Some(path)) => Some(self.path_in_list.as_ref().unwrap_or(path).as_str()),
            (_, path) => path.as_deref(),
        };
        let mut search = Search {
            parser: Jiter::new(value).with_allow_inf_nan(),
            keys: &mut batch.text,
            has_field: false,
        };
        let outcome = search.follow(path, 0);
        let (length, has_field) = (search.parser.current_index(), search.has_field);
        let end = start + length + spaces(&value[length..]);
        // A number may have more digits to come, and a row its line end.
        let is_whole = match &outcome {
            Ok(()) => end < text.len(),
            Err(Fault::Syntax(error)) => !path::is_cut_short(error),
            Err(_) => text.len() > CHUNK / 2 || memchr2(b'\r', b'\n', &value[length..]).is_some(),
        };
        if !is_whole && !ended {
            batch.text.truncate(before);
            return Ok(None);
        }
        outcome.map_err(|fault| self.explain(fault, value))?;
        ensure!(
            path.is_none() || b"{[n".contains(&value[0]),
            "this is not an object, so it has no field for --column"
        );
        self.has_field |= has_field;
        if !self.has_field && self.fields.is_none() && value[0] == b'{' {
            self.fields = Some(path::fields(&value[..length]));
        }
        if self.options.has_parts() {
            self.add_parts(&value[..length], before, batch)?;
        }
        let whole = end + line_end(&text[end..]);
        match self.place {
            Place::Outside => self.add_row(&text[..whole], before, batch)?,
            _ => self.add_row(&value[..length], before, batch)?,
        }
        if self.place != Place::Outside {
            self.place = Place::AfterItem;
        }
        self.line += count_lines(&value[..length]) + u64::from(whole > end);
        Ok(Some(whole))
    }

    /// Adds the later parts of the key at `index`. A null or a missing field is an empty part.
    fn add_parts(&mut self, value: &[u8], index: usize, batch: &mut Batch) -> Result<()> {
        let settle = |keys: &mut Strings, path: &str| {
            if keys.spans.len() == index {
                keys.push(b"");
            }
            let is_one = keys.spans.len() == index + 1;
            ensure!(
                is_one,
                "{path:?} has several values, and a key's part has one"
            );
            Ok(())
        };
        settle(&mut batch.text, self.path.as_deref().unwrap_or_default())?;
        for (part, (paths, has_field)) in (1..).zip(&mut self.others) {
            let mut search = Search {
                parser: Jiter::new(value).with_allow_inf_nan(),
                keys: &mut batch.part(part).text,
                has_field: false,
            };
            let found = search.follow(Some(&paths[usize::from(value[0] == b'[')]), 0);
            let path = &paths[0];
            ensure!(found.is_ok(), "{path:?} is an object, or is given twice");
            *has_field |= search.has_field;
            settle(search.keys, path)?;
        }
        Ok(())
    }

    /// Gives a place, and if rows are kept this row, to the keys from `first` on.
    fn add_row(&mut self, row: &[u8], first: usize, batch: &mut Batch) -> Result<()> {
        if batch.text.spans.len() == first {
            if self.options.purpose != Purpose::Dedup {
                self.keyless.add(self.line);
                return Ok(());
            }
            batch.text.push(b"");
        }
        batch.places.resize(batch.text.spans.len(), self.line);
        if self.options.keep_rows {
            ensure!(
                batch.text.spans.len() == first + 1,
                "--column gives this row several keys, so rows cannot be printed"
            );
            let end = if row.ends_with(b"\n") || row.ends_with(b"\r") {
                ""
            } else {
                "\n"
            };
            batch
                .rows
                .push_with(|rows| rows.extend(row.iter().chain(end.as_bytes())));
        }
        Ok(())
    }

    fn explain(&self, fault: Fault, value: &[u8]) -> anyhow::Error {
        let fields = || quote_all(path::fields(value));
        match (fault, &self.path) {
            (Fault::Syntax(error), _) => self.unsound(error.error_type),
            (Fault::TooDeep, _) => self.unsound("its lists are nested too deeply"),
            (Fault::Twice, _) => anyhow!("the field is given twice"),
            (Fault::Object, Some(path)) => {
                anyhow!("{path:?} is an object; name one of its fields, as in {path}.NAME")
            }
            (Fault::Object, None) => anyhow!(
                "this is a JSON object, so choose its keys with --column PATH. Its fields are {}. \
                 To take each whole line as a key, pass --lines",
                fields()
            ),
        }
    }

    fn unsound(&self, cause: impl std::fmt::Display) -> anyhow::Error {
        let advice = match self.path {
            Some(_) => "",
            None => ". To take each whole line as a key, pass --lines",
        };
        anyhow!("the JSON is not sound: {cause}{advice}")
    }

    fn finish(&mut self, batch: &mut Batch) -> Result<()> {
        if self.place != Place::Outside {
            return Err(self.unsound("the list has no `]` at its end"));
        }
        let Some(path) = &self.path else {
            self.keyless.report("a null", batch);
            return Ok(());
        };
        if let (false, Some(fields)) = (self.has_field, &self.fields) {
            bail!(
                "no object has the field {path:?}. The first one's fields are {}",
                quote_all(fields)
            );
        }
        if let Some(([path, _], _)) = self.others.iter().find(|other| self.has_field && !other.1) {
            bail!("no object has the field {path:?}");
        }
        self.keyless
            .report(format_args!("a null or no field {path:?}"), batch);
        Ok(())
    }
}
