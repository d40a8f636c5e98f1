//! Tells the rows of a table from passwords, sentences and paths that have commas.

use bstr::ByteSlice;

use crate::input::bytes::quote_all;
use crate::input::column::Delimiter;
use crate::input::names::{Name, is_number};
use crate::input::options::Options;
use crate::input::table::{self, Dialect};

pub const DELIMITERS: &[u8] = b"\t,;|";

/// Words of which nearly every header has one.
const HEADINGS: [&str; 26] = [
    "id", "name", "email", "mail", "user", "username", "login", "password", "key", "value", "url",
    "domain", "host", "ip", "address", "hash", "date", "time", "count", "code", "type", "title",
    "path", "phone", "sku", "word",
];

type Cells = Vec<Vec<u8>>;

/// If these lines, the first of a list, are a table's, says so and how to read it.
pub fn advice(lines: &[Vec<u8>], flags: &str) -> Option<String> {
    DELIMITERS.iter().find_map(|&byte| {
        let dialect = Dialect::new(Delimiter::Byte(byte), &Options::default());
        let all: Vec<_> = lines
            .iter()
            .map(|line| (line, table::cells(&dialect, line)))
            .collect();
        let count = |width| all.iter().filter(|row| row.1.len() == width).count();
        let widths = all.iter().map(|row| row.1.len()).filter(|&width| width > 1);
        let width = widths.max_by_key(|&width| count(width))?;
        let (texts, rows): (Vec<_>, Vec<_>) = all
            .iter()
            .filter(|row| row.1.len() == width)
            .cloned()
            .unzip();

        let has_header = rows.len() > 1 && is_header(&rows[0]);
        // A title or a total may stand beside the rows.
        let is_even =
            4 * rows.len() >= 3 * lines.len() || has_header && 2 * rows.len() >= lines.len();
        let is_spaced = texts.iter().all(|text| text.contains_str([byte, b' ']));
        let is_table = has_header
            || byte == b'\t' && rows[0].iter().filter(|cell| !cell.is_empty()).count() > 1
            || has_column(&rows, |cell| {
                Name::of(cell).is_some_and(|name| name != Name::Url)
            })
            || rows.len() > 1
                && texts
                    .iter()
                    .all(|text| text.contains_str([b'"', byte, b'"']))
            || !is_spaced && has_data(&texts, &rows);
        let delimiter = if byte == b'|' { " --delimiter '|'" } else { "" };
        (is_even && is_table).then(|| {
            format!(
                "this looks like a table that starts with {}, so choose its keys with --column \
                 NAME{delimiter}{flags}, or give a NUMBER if it has no header",
                quote_all(&rows[0])
            )
        })
    })
}

fn is_header(row: &Cells) -> bool {
    let is_label = |cell: &Vec<u8>| {
        let is_plain = |c: char| c.is_alphanumeric() || " _-()#".contains(c);
        cell.chars().all(is_plain) && cell.split_str(" ").count() <= 3 && !is_number(cell)
    };
    let is_heading = |cell: &Vec<u8>| {
        let last = cell
            .rsplit(|byte| b"_-".contains(byte))
            .next()
            .unwrap_or_default();
        HEADINGS
            .iter()
            .any(|word| last.eq_ignore_ascii_case(word.as_bytes()))
    };
    // One heading may be chance, as in the password `pass,word`.
    let headings = row.iter().filter(|cell| is_heading(cell)).count();
    row.iter().all(is_label)
        && (headings > 1 || is_heading(&row[0]) || headings == 1 && row.len() > 2)
}

/// Whether some column has only such cells, under any header.
fn has_column(rows: &[Cells], is: impl Fn(&[u8]) -> bool) -> bool {
    let data = &rows[usize::from(rows.len() > 1)..];
    (0..rows[0].len()).any(|column| data.iter().all(|row| is(&row[column])))
}

/// The weaker signs, which count where no space follows the delimiter as it would in a sentence.
fn has_data(texts: &[&Vec<u8>], rows: &[Cells]) -> bool {
    let is_figure = |cell: &[u8]| {
        cell.first().is_some_and(u8::is_ascii_digit)
            && cell.iter().all(|byte| b"0123456789.-/:TZ ".contains(byte))
    };
    let is_path = |text: &&Vec<u8>| text.find_byteset("/\\").is_some();
    rows.len() > 1 && has_column(rows, is_figure) && (rows.len() > 2 || is_figure(&rows[1][0]))
        || rows.len() > 2 && rows[0].len() > 2 && !texts.iter().all(is_path)
}
