//! The chart on the performance page: a bar for each contestant, in a panel for each size.

use anyhow::{Context, Result};

use super::case::{Build, RATE, SIZES};
use super::report::{count, number};
use super::rows::Row;

const LABELS: usize = 220;
const PANEL: usize = 220;
/// A panel's longest bar, which leaves room for its figure.
const BAR: f64 = 170.0;
const TOP: usize = 84;
const STEP: usize = 24;

const CONTESTANTS: [(&str, Build, &str); 11] = [
    (
        "cpp-mix64/single",
        Build::Native,
        "Bloomwire mix64, C++, native",
    ),
    ("c-mix64/batch", Build::Native, "Bloomwire mix64, batch"),
    ("xxh3/single", Build::Portable, "Bloomwire XXH3, single"),
    (
        "defaults/single",
        Build::Portable,
        "Bloomwire defaults, single",
    ),
    (
        "defaults/batch",
        Build::Portable,
        "Bloomwire defaults, batch",
    ),
    ("fastbloom/single", Build::Portable, "fastbloom defaults"),
    ("foldhash/single", Build::Portable, "fastbloom, foldhash"),
    ("sbbf/single", Build::Native, "sbbf-rs-safe, native"),
    ("boost/single", Build::Native, "Boost.Bloom, single, native"),
    ("boost/batch", Build::Native, "Boost.Bloom, its better call"),
    ("libbloom/single", Build::Portable, "libbloom"),
];

/// A contestant's time for a mixed query of integers, from whichever case timed it.
fn find(rows: &[Row], contestant: &str, build: Build, n: u64) -> Option<f64> {
    let fits = |row: &&Row| (row.n, row.rate, row.case.build) == (n, RATE, build);
    rows.iter().filter(fits).find_map(|row| {
        let cell = row.cells.iter().find(|cell| cell.name == "u64/mixed")?;
        if row.case.ours == contestant {
            Some(cell.ours.nanoseconds)
        } else {
            (row.case.theirs[0] == contestant).then_some(cell.theirs.nanoseconds)
        }
    })
}

pub fn draw(rows: &[Row]) -> Result<String> {
    let mut bars = Vec::new();
    for (contestant, build, label) in CONTESTANTS {
        let time = |&n| find(rows, contestant, build, n);
        let times: Option<Vec<f64>> = SIZES.iter().map(time).collect();
        bars.push((
            label,
            times.with_context(|| format!("no time for {label}"))?,
        ));
    }
    bars.sort_by(|a, b| a.1[1].total_cmp(&b.1[1]));

    let (width, height) = (LABELS + PANEL * SIZES.len(), TOP + STEP * bars.len() + 8);
    let title = "Nanoseconds per query (shorter is faster)";
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" height="{height}" role="img" font-family="Helvetica, Arial, sans-serif" font-size="13" fill="#222">
<title>{title}</title>
<rect width="{width}" height="{height}" fill="#fff"/>
<text x="12" y="24" font-size="16" font-weight="bold">{title}</text>
<text x="12" y="44" fill="#555">64-bit keys, half of them present, at a 1% rate, hashing included. Each panel has its own scale.</text>
"##
    );
    for (i, (label, _)) in bars.iter().enumerate() {
        let (x, y) = (LABELS - 10, TOP + STEP * i + 13);
        svg += &format!("<text x=\"{x}\" y=\"{y}\" text-anchor=\"end\">{label}</text>\n");
    }
    for (panel, n) in SIZES.into_iter().enumerate() {
        let (x, y, n) = (LABELS + PANEL * panel, TOP - 10, count(n));
        svg += &format!("<text x=\"{x}\" y=\"{y}\" font-weight=\"bold\">{n} keys</text>\n");
        let longest = bars.iter().map(|bar| bar.1[panel]).fold(0.0, f64::max);
        for (i, (label, times)) in bars.iter().enumerate() {
            let (y, length) = (TOP + STEP * i, BAR * times[panel] / longest);
            let ours = label.starts_with("Bloomwire");
            svg += &format!(
                "<rect x=\"{x}\" y=\"{y}\" width=\"{length:.1}\" height=\"17\" fill=\"{}\"/>\
                 <text x=\"{:.1}\" y=\"{}\">{}</text>\n",
                if ours { "#1769aa" } else { "#adb5bd" },
                x as f64 + length + 5.0,
                y + 13,
                number(times[panel]),
            );
        }
    }
    Ok(svg + "</svg>\n")
}
