//! The figures in docs/performance.md, each between `<!-- NAME -->` and `<!-- /NAME -->`.

use std::fs;

use anyhow::{Context, Result};
use xshell::cmd;

use super::cases::{Group, KEYS, OPERATIONS, RATE};
use super::chart;
use super::harness::{BOOST_VERSION, Figures, Harness, machine};
use super::report::{count, duration, number, percent};
use super::rows::Row;
use crate::project;

/// The contestants whose times the docs list, with whether each is the native build's.
pub const CONTESTANTS: [(&str, bool, &str); 12] = [
    ("defaults/single", false, "Bloomwire defaults, single"),
    ("defaults/batch", false, "Bloomwire defaults, batch"),
    ("xxh3/single", false, "Bloomwire XXH3, single"),
    ("xxh3/single", true, "Bloomwire XXH3, single, native"),
    ("c-xxh3/batch", false, "Bloomwire XXH3, C batch"),
    ("c-classic/single", false, "Bloomwire classic, C single"),
    ("fastbloom/single", false, "fastbloom defaults"),
    ("foldhash/single", false, "fastbloom, foldhash"),
    ("sbbf/single", true, "sbbf-rs-safe, native"),
    ("boost/single", true, "Boost.Bloom, single, native"),
    ("boost/batch", false, "Boost.Bloom, bulk, native"),
    ("libbloom/single", false, "libbloom"),
];

/// One contestant's figures in one cell, from whichever case timed them.
pub fn find(
    rows: &[Row],
    (contestant, native): (&str, bool),
    (n, rate): (u64, f64),
    cell: &str,
) -> Option<Figures> {
    let fits = |row: &&Row| (row.n, row.rate, row.case.native) == (n, rate, native);
    rows.iter().filter(fits).find_map(|row| {
        let cell = row.cells.iter().find(|found| found.name == cell)?;
        if row.case.ours == contestant {
            Some(cell.ours)
        } else {
            (row.case.theirs == [contestant]).then_some(cell.theirs)
        }
    })
}

pub fn write(rows: &[Row], flags: &str, harness: &Harness) -> Result<()> {
    update(&[
        ("targets", targets(rows)),
        ("losses", losses(rows)),
        ("kernels", kernels(rows)),
        ("payload", payload(rows)),
        ("times", times(rows)),
        ("machine", source(flags, harness)?),
    ])?;
    let chart_path = project::root().join("docs/performance.svg");
    Ok(fs::write(chart_path, chart::draw(rows)?)?)
}

pub fn update(sections: &[(&str, String)]) -> Result<()> {
    let path = project::root().join("docs/performance.md");
    let mut page = fs::read_to_string(&path).context("could not read docs/performance.md")?;
    for (name, body) in sections {
        page = replace(&page, name, body)
            .with_context(|| format!("docs/performance.md has lost its `{name}` markers"))?;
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

/// A group's rows at the targets' rate, case by case.
fn group<'a>(rows: &'a [Row], group: Group) -> Vec<&'a Row<'a>> {
    let fits = |row: &&Row| row.case.group == group && row.rate == RATE;
    let mut found: Vec<&Row> = rows.iter().filter(fits).collect();
    found.sort_by_key(|row| rows.iter().position(|r| r.case.name == row.case.name));
    found
}

fn pair(row: &Row, show: impl Fn(Figures) -> String) -> String {
    row.means().map(show).join(" / ")
}

/// The columns that end a comparison.
fn sizes_and_rates(row: &Row) -> [String; 2] {
    [
        pair(row, |side| format!("{:.1}", side.bits_per_key)),
        pair(row, |side| percent(side.rate)),
    ]
}

/// The columns that start one.
fn names(row: &Row) -> Vec<String> {
    vec![row.case.title.clone(), row.case.peer.into(), count(row.n)]
}

fn targets(rows: &[Row]) -> String {
    let line = |row: &Row| {
        let twin = |r: &&Row| (&r.case.name, r.n) == (&row.case.name, row.n) && r.rate != RATE;
        let target = row.target().map(|t| format!("{t}, {}", row.verdict()));
        let mut line = names(row);
        line.extend([
            format!("**{:.2}**", row.ratio()),
            format!("{:.2}", row.worst().ratio()),
            target.unwrap_or("–".into()),
        ]);
        line.extend(sizes_and_rates(row));
        let twin = rows.iter().find(twin);
        line.push(twin.map_or("–".into(), |twin| format!("{:.2}", twin.ratio())));
        line
    };
    table(
        "Case | Peer | n | Ratio | Worst cell | Target | Bits per key | Measured rate | Ratio at 0.1%",
        group(rows, Group::Peers).into_iter().map(line),
    )
}

fn losses(rows: &[Row]) -> String {
    let line = |row: &Row| {
        let lost = row.cells.iter().filter(|cell| cell.ratio() < 1.0).count();
        let worst = row.worst();
        let times = [worst.ours, worst.theirs].map(|side| number(side.nanoseconds));
        let mut line = names(row);
        line.extend([
            format!("{lost} of {}", row.cells.len()),
            worst.name.replace('/', " "),
            times.join(" / "),
        ]);
        (lost > 0).then_some(line)
    };
    table(
        "Case | Peer | n | Cells lost | Worst cell | Its ns per key",
        group(rows, Group::Peers).into_iter().filter_map(line),
    )
}

fn kernels(rows: &[Row]) -> String {
    let line = |row: &Row| {
        let mut line = names(row);
        line.push(format!("**{:.2}**", row.ratio()));
        line.push(pair(row, |side| number(side.nanoseconds)));
        line.extend(sizes_and_rates(row));
        line
    };
    table(
        "Kernel and case | Peer | n | Ratio | ns per key | Bits per key | Measured rate",
        group(rows, Group::Kernels).into_iter().map(line),
    )
}

fn payload(rows: &[Row]) -> String {
    let line = |row: &Row| {
        let ours = row.cells[0].ours;
        let bytes = ours.bits_per_key * row.n as f64 / 8.0;
        let mut line = names(row);
        line.extend([
            format!("**{:.2}**", row.ratio()),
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

fn times(rows: &[Row]) -> String {
    let mut runs: Vec<(u64, f64)> = rows.iter().map(|row| (row.n, row.rate)).collect();
    runs.dedup();
    let section = |&(n, rate): &(u64, f64)| {
        let line = |(contestant, native, label): (&str, bool, &str)| {
            let find = |keys, op| {
                find(
                    rows,
                    (contestant, native),
                    (n, rate),
                    &format!("{keys}/{op}"),
                )
            };
            let mut line = vec![
                label.into(),
                format!("{:.2}", find("u64", "absent")?.bits_per_key),
            ];
            let rates: Option<Vec<_>> = KEYS
                .iter()
                .map(|&keys| Some(number(find(keys, "absent")?.rate * 100.0)))
                .collect();
            line.push(rates?.join(" / "));
            for keys in KEYS {
                let time = |&op| Some(number(find(keys, op)?.nanoseconds));
                let times: Option<Vec<_>> = OPERATIONS.iter().map(time).collect();
                line.push(times?.join(" / "));
            }
            Some(line)
        };
        format!(
            "<details><summary>n = {}, {}%</summary>\n\n{}\n</details>\n",
            count(n),
            rate * 100.0,
            table(
                "Contestant | Bits per key | Measured rate, % | u64 | 16-byte | Text",
                CONTESTANTS.into_iter().filter_map(line)
            )
        )
    };
    runs.iter().map(section).collect()
}

fn source(flags: &str, harness: &Harness) -> Result<String> {
    let sh = &harness.sh;
    let version = |package: &str| -> Result<String> {
        let id = cmd!(sh, "cargo pkgid {package}").read()?;
        Ok(id.rsplit('@').next().unwrap_or_default().into())
    };
    Ok(format!(
        "From `cargo xtask bench{flags} --write-docs` on {}, and {}. The best kernel there is `{}`.\n\n\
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
