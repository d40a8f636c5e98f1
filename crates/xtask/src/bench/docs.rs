//! The figures on the performance page, each between `<!-- NAME -->` and `<!-- /NAME -->`.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Context, Result};
use xshell::cmd;

use super::case::{Build, Case, Figures, SIZES};
use super::chart;
use super::harness::{BOOST_VERSION, Harness, machine};
use super::report::{count, duration, mebibytes, number, percent};
use super::rows::Row;
use crate::project;

const PAGE: &str = "docs/reference/performance.md";

pub fn write(rows: &[Row], harness: &Harness) -> Result<()> {
    update(&tables(rows))?;
    update(&[("machine", source(harness)?)])?;
    let chart_path = project::root().join(PAGE).with_extension("svg");
    Ok(fs::write(chart_path, chart::draw(rows)?)?)
}

pub fn update(sections: &[(&str, String)]) -> Result<()> {
    let path = project::root().join(PAGE);
    let page = fs::read_to_string(&path).with_context(|| format!("could not read {PAGE}"))?;
    Ok(fs::write(path, replace(page, sections)?)?)
}

fn replace(page: String, sections: &[(&str, String)]) -> Result<String> {
    sections.iter().try_fold(page, |page, (name, body)| {
        let (open, close) = (format!("<!-- {name} -->"), format!("<!-- /{name} -->"));
        let lost = || format!("{PAGE} has no `{name}` markers");
        let (before, rest) = page.split_once(&open).with_context(lost)?;
        let (_, after) = rest.split_once(&close).with_context(lost)?;
        Ok(format!("{before}{open}\n\n{body}\n{close}{after}"))
    })
}

/// A table for each section that has rows, case by case.
fn tables<'a>(rows: &[Row<'a>]) -> Vec<(&'a str, String)> {
    let table = |section| {
        let mut own = Vec::from_iter(rows.iter().filter(|row| row.case.section() == section));
        own.sort_by_key(|row| rows.iter().position(|r| r.case.name == row.case.name));
        let draw = match section {
            "boost" => boost,
            "peers" => peers,
            "payload" => payload,
            "command" => command,
            _ => detailed,
        };
        (section, draw(&own))
    };
    let sections = BTreeSet::from_iter(rows.iter().map(|row| row.case.section()));
    sections.into_iter().map(table).collect()
}

pub fn table(head: &str, lines: impl IntoIterator<Item = Vec<String>>) -> String {
    let rule = "|---".repeat(head.split('|').count());
    let lines = lines
        .into_iter()
        .map(|l| format!("| {} |\n", l.join(" | ")));
    format!("| {head} |\n{rule}|\n{}", lines.collect::<String>())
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

fn boost(rows: &[&Row]) -> String {
    let line = |case: &Case| {
        let mut line = vec![case.title.clone(), case.peer.into()];
        line.extend([Build::Native, Build::Avx2].map(|build| {
            by_size(rows, |other| {
                (&other.title, other.peer, other.build) == (&case.title, case.peer, build)
            })
        }));
        line
    };
    let native = cases(rows).filter(|case| case.build == Build::Native);
    table(
        "Case | Peer | Best kernel | Both held to AVX2",
        native.map(line),
    )
}

fn peers(rows: &[&Row]) -> String {
    let line = |case: &Case| {
        let ratios = by_size(rows, |other| other.name == case.name);
        vec![case.title.clone(), case.peer.into(), ratios]
    };
    table("Case | Peer | Ratio", cases(rows).map(line))
}

/// Sizes and rates are shown where some row has them.
fn detailed(rows: &[&Row]) -> String {
    let any = |figure: fn(Figures) -> f64| rows.iter().any(|row| !figure(row.means()[0]).is_nan());
    let (has_size, has_rate) = (any(|side| side.bits_per_key), any(|side| side.rate));
    let line = |row: &&Row| {
        let mut line = names(row);
        line.extend([ratio(row), pair(row, |side| number(side.nanoseconds))]);
        line.extend(has_size.then(|| pair(row, |side| number(side.bits_per_key))));
        line.extend(has_rate.then(|| pair(row, |side| percent(side.rate))));
        line
    };
    let mut head = vec!["Case | Beside | Keys | Ratio | ns per key"];
    head.extend(has_size.then_some("Bits per key"));
    head.extend(has_rate.then_some("Measured rate"));
    table(&head.join(" | "), rows.iter().map(line))
}

fn command(rows: &[&Row]) -> String {
    let line = |row: &&Row| {
        let mut line = names(row);
        line.extend([
            row.cells[0].name.into(),
            ratio(row),
            pair(row, |side| number(side.nanoseconds)),
            pair(row, |side| mebibytes(side, row.n)),
        ]);
        line
    };
    let head = "Job | Beside | Rows | Clock | Ratio | ns per row | Peak memory";
    table(head, rows.iter().map(line))
}

fn payload(rows: &[&Row]) -> String {
    let line = |row: &&Row| {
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
        "Work | Baseline | Keys | Ratio | Time | GB of filter per second",
        rows.iter().map(line),
    )
}

fn source(harness: &Harness) -> Result<String> {
    let sh = &harness.sh;
    let version = |package: &str| -> Result<String> {
        let id = cmd!(sh, "cargo pkgid {package}").read()?;
        Ok(id.rsplit('@').next().unwrap_or_default().into())
    };
    Ok(format!(
        "The figures are from one run on this machine: {}, and {}. The best kernel there is `{}`.\n\n\
         Peers: fastbloom {} (with foldhash {}), sbbf-rs-safe {}, xorf {}, cuckoofilter {}, \
         qfilter {}, Boost {BOOST_VERSION} and libbloom {}.\n",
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
        version("xorf")?,
        version("cuckoofilter")?,
        version("qfilter")?,
        cmd!(sh, "dpkg-query -W '-f=${Version}' libbloom-dev").read()?,
    ))
}

#[test]
fn only_the_text_between_markers_changes() {
    let page = "a\n<!-- x -->\nold\n<!-- /x -->\n<!-- y -->\nkept\n<!-- /y -->\n";
    let renew = |page: &str, name| replace(page.into(), &[(name, "new\n".into())]);
    let new = renew(page, "x").unwrap();
    assert_eq!(new, page.replace("old\n", "\nnew\n\n"));
    assert_eq!(renew(&new, "x").unwrap(), new);
    assert!(renew(page, "z").is_err());
}

#[test]
fn the_page_and_its_chart_have_a_place_for_every_case() {
    use super::{case::Sizes, rows::Cell};
    let cases = super::cases::all(&["avx2".into(), "avx512".into()]);
    let side = Figures {
        nanoseconds: 2.0,
        bits_per_key: 10.0,
        rate: 0.01,
    };
    let mut rows = Vec::new();
    for case in &cases {
        let sizes = match &case.sizes {
            Sizes::Only(n) => std::slice::from_ref(n),
            _ => &SIZES,
        };
        for &n in sizes.iter().filter(|&&n| case.runs_at(n, false)) {
            let cells = case.cells.iter().map(|name| Cell {
                name,
                ours: side,
                theirs: side,
            });
            rows.push(Row {
                case,
                n,
                rate: side.rate,
                cells: cells.collect(),
            });
        }
    }
    let page = fs::read_to_string(project::root().join(PAGE)).unwrap();
    let page = replace(page, &tables(&rows)).unwrap();
    for case in &cases {
        assert!(
            page.contains(&format!("| {} |", case.title)),
            "{}",
            case.name
        );
    }
    assert!(chart::draw(&rows).unwrap().contains("Boost"));
}
