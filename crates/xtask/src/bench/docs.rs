//! The figures in docs/reference/performance.md, each between `<!-- NAME -->` and `<!-- /NAME -->`.

use std::fs;

use anyhow::{Context, Result};
use xshell::cmd;

use super::case::{Build, Case, Group, RATE, SIZES};
use super::chart;
use super::harness::{BOOST_VERSION, Figures, Harness, machine};
use super::report::{count, duration, number, percent};
use super::rows::Row;
use crate::project;

pub fn write(rows: &[Row], harness: &Harness) -> Result<()> {
    update(&[
        ("boost", boost(rows)),
        ("peers", peers(rows)),
        ("settings", settings(rows)),
        ("detailed", detailed(rows)),
        ("payload", payload(rows)),
        ("machine", source(harness)?),
    ])?;
    let chart_path = project::root().join("docs/reference/performance.svg");
    Ok(fs::write(chart_path, chart::draw(rows)?)?)
}

pub fn update(sections: &[(&str, String)]) -> Result<()> {
    let path = project::root().join("docs/reference/performance.md");
    let mut page =
        fs::read_to_string(&path).context("could not read docs/reference/performance.md")?;
    for (name, body) in sections {
        page = replace(&page, name, body).with_context(|| {
            format!("docs/reference/performance.md has lost its `{name}` markers")
        })?;
    }
    Ok(fs::write(path, page)?)
}

fn replace(page: &str, name: &str, body: &str) -> Option<String> {
    let (open, close) = (format!("<!-- {name} -->"), format!("<!-- /{name} -->"));
    let (before, rest) = page.split_once(&open)?;
    let (_, after) = rest.split_once(&close)?;
    Some(format!("{before}{open}\n\n{body}\n{close}{after}"))
}

pub fn table(head: &str, lines: impl IntoIterator<Item = Vec<String>>) -> String {
    let rule = "|---".repeat(head.split('|').count());
    let lines = lines
        .into_iter()
        .map(|l| format!("| {} |\n", l.join(" | ")));
    format!("| {head} |\n{rule}|\n{}", lines.collect::<String>())
}

/// A group's rows at the usual rate, case by case.
fn group<'a>(rows: &'a [Row], group: Group) -> Vec<&'a Row<'a>> {
    let fits = |row: &&Row| row.case.group == group && row.rate == RATE;
    let mut found: Vec<&Row> = rows.iter().filter(fits).collect();
    found.sort_by_key(|row| rows.iter().position(|r| r.case.name == row.case.name));
    found
}

fn pair(row: &Row, show: impl Fn(Figures) -> String) -> String {
    row.means().map(show).join(" / ")
}

/// The columns that start a line.
fn names(row: &Row) -> Vec<String> {
    vec![row.case.title.clone(), row.case.peer.into(), count(row.n)]
}

fn ratio(row: &Row) -> String {
    format!("{:.2}", row.ratio())
}
/// The ratios of those rows that `fits`, at each size.
fn by_size(rows: &[&Row], fits: impl Fn(&Case) -> bool) -> String {
    let at = |n| rows.iter().find(|row| row.n == n && fits(row.case));
    let ratios = SIZES.map(|n| at(n).map_or("–".into(), |row| ratio(row)));
    ratios.join(" / ")
}

fn cases<'a>(rows: &[&'a Row]) -> impl Iterator<Item = &'a Case> {
    let runs = rows.chunk_by(|a, b| a.case.name == b.case.name);
    runs.map(|run| run[0].case)
}

fn boost(rows: &[Row]) -> String {
    let rows = group(rows, Group::Boost);
    let line = |case: &Case| {
        let mut line = vec![case.title.clone(), case.peer.into()];
        line.extend([Build::Native, Build::Avx2].map(|build| {
            by_size(&rows, |other| {
                (&other.title, other.peer, other.build) == (&case.title, case.peer, build)
            })
        }));
        line
    };
    let native = cases(&rows).filter(|case| case.build == Build::Native);
    table(
        "Case | Peer | Best kernel | Both held to AVX2",
        native.map(line),
    )
}

fn peers(rows: &[Row]) -> String {
    let rows = group(rows, Group::Peers);
    let line = |case: &Case| {
        let ratios = by_size(&rows, |other| other.name == case.name);
        vec![case.title.clone(), case.peer.into(), ratios]
    };
    table("Case | Peer | Ratio", cases(&rows).map(line))
}

fn detailed(rows: &[Row]) -> String {
    let line = |row: &Row| {
        let mut line = names(row);
        line.extend([
            ratio(row),
            pair(row, |side| number(side.nanoseconds)),
            pair(row, |side| number(side.bits_per_key)),
            pair(row, |side| percent(side.rate)),
        ]);
        line
    };
    table(
        "Case | Peer | n | Ratio | ns per key | Bits per key | Measured rate",
        group(rows, Group::Detailed).into_iter().map(line),
    )
}

fn settings(rows: &[Row]) -> String {
    let line = |row: &Row| {
        let mut line = names(row);
        line.extend([
            ratio(row),
            pair(row, |side| number(side.nanoseconds)),
            pair(row, |side| number(side.bits_per_key)),
        ]);
        line
    };
    table(
        "Case | Beside | n | Ratio | ns per key | Bits per key",
        group(rows, Group::Settings).into_iter().map(line),
    )
}

fn payload(rows: &[Row]) -> String {
    let line = |row: &Row| {
        let ours = row.cells[0].ours;
        let bytes = ours.bits_per_key * row.n as f64 / 8.0;
        let mut line = names(row);
        line.extend([
            ratio(row),
            pair(row, |side| duration(side.nanoseconds)),
            match row.case.name == "payload-map" {
                true => "–".into(),
                false => number(bytes / ours.nanoseconds),
            },
        ]);
        line
    };
    table(
        "Work | Baseline | n | Ratio | Time | GB of filter per second",
        group(rows, Group::Payload).into_iter().map(line),
    )
}

fn source(harness: &Harness) -> Result<String> {
    let sh = &harness.sh;
    let version = |package: &str| -> Result<String> {
        let id = cmd!(sh, "cargo pkgid {package}").read()?;
        Ok(id.rsplit('@').next().unwrap_or_default().into())
    };
    Ok(format!(
        "From `cargo xtask bench --write` on {}, and {}. The best kernel there is `{}`.\n\n\
         Peers: fastbloom {} (with foldhash {}), sbbf-rs-safe {}, Boost {BOOST_VERSION} and libbloom {}.\n",
        machine(sh)?,
        cmd!(sh, "c++ --version")
            .read()?
            .lines()
            .next()
            .unwrap_or_default(),
        harness.kernels()?.last().context("no kernel")?,
        version("fastbloom")?,
        version("foldhash@0.2")?,
        version("sbbf-rs-safe")?,
        cmd!(sh, "dpkg-query -W '-f=${Version}' libbloom-dev").read()?,
    ))
}

#[test]
fn only_the_text_between_markers_changes() {
    let page = "a\n<!-- x -->\nold\n<!-- /x -->\n<!-- y -->\nkept\n<!-- /y -->\n";
    let new = replace(page, "x", "new\n").unwrap();
    assert_eq!(new, page.replace("old\n", "\nnew\n\n"));
    assert_eq!(replace(&new, "x", "new\n").unwrap(), new);
    assert_eq!(replace(page, "z", ""), None);
}
