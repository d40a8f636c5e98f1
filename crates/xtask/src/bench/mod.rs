//! Benchmarks beside other libraries. `crates/bench` does the timing; this chooses and reports.

mod billion;
mod case;
mod cases;
mod chart;
mod command;
mod cuckoo;
pub mod docs;
mod domains;
mod elastic;
mod fuse;
mod harness;
mod lists;
mod report;
mod rows;
mod shared;

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

use case::{Case, RATE, SIZES, Sizes};
use harness::Harness;
pub use lists::scatter;
use rows::Row;

#[derive(clap::Subcommand)]
pub enum Task {
    /// Times Bloomwire beside other libraries
    Bench(Options),
}

#[derive(clap::Args)]
pub struct Options {
    /// Print [{case, n, peer, ratio, target, ...}]
    #[arg(long)]
    json: bool,
    /// Only the cases whose name holds this text; may be repeated
    #[arg(long, value_name = "TEXT")]
    case: Vec<String>,
    /// Only these keys and operations, such as `u64/mixed`, `text` or `insert`; may be repeated
    #[arg(long, value_name = "TEXT")]
    cell: Vec<String>,
    /// The keys in each filter [default: 1e4,1e6,1e8]
    #[arg(long, value_parser = parse_count, value_delimiter = ',')]
    n: Vec<u64>,
    /// The false-positive rates [default: 0.01]
    #[arg(long, value_parser = parse_rate, value_delimiter = ',')]
    rate: Vec<f64>,
    /// The turns that each contestant takes
    #[arg(long, default_value_t = 15, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// Name the cases, and time nothing
    #[arg(long, conflicts_with_all = ["json", "write"])]
    list: bool,
    /// Build one filter of a billion keys (or of --n), for its rate, time and peak memory
    #[arg(long, conflicts_with_all = ["case", "cell", "rate", "rounds", "list", "write"])]
    billion: bool,
    /// Write the figures into docs/reference/performance.md, and draw its chart
    #[arg(long, conflicts_with_all = ["case", "cell", "rate", "n"])]
    write: bool,
}

fn parse_count(text: &str) -> Result<u64, &'static str> {
    let count = text.replace('_', "").parse::<f64>().ok();
    count
        .filter(|count| count.fract() == 0.0 && (1e3..=4e9).contains(count))
        .map(|count| count as u64)
        .ok_or("expected a whole number from 1e3 to 4e9")
}

fn parse_rate(text: &str) -> Result<f64, &'static str> {
    let (number, scale) = text.strip_suffix('%').map_or((text, 1.0), |n| (n, 100.0));
    let rate = number.parse::<f64>().ok().map(|number| number / scale);
    rate.filter(|rate| (1e-4..=0.1).contains(rate))
        .ok_or("expected a rate from 0.01% to 10%")
}

impl Task {
    pub fn run(self) -> Result<()> {
        let Self::Bench(options) = self;
        if options.billion {
            return billion::run(&options);
        }
        let mut harness = Harness::build()?;
        let cases = options.select(cases::all(&harness.kernels()?));
        ensure!(
            !cases.is_empty(),
            "no case matches; `cargo xtask bench --list` names them"
        );
        if options.list {
            for case in cases {
                println!("{:40}{}, beside {}", case.name, case.title, case.peer);
            }
            return Ok(());
        }
        harness.prepare(&cases)?;
        let rows = options.measure(&harness, &cases)?;
        if options.json {
            println!("{:#}", report::json(&rows));
        }
        if options.write {
            docs::write(&rows, &harness)?;
            let billion = billion::measure(&harness, billion::KEYS)?;
            docs::update(&[("billion", billion.table())])?;
        }
        Ok(())
    }
}

fn wanted(parts: &[String], name: &str) -> bool {
    parts.is_empty()
        || parts
            .iter()
            .any(|part| name.to_lowercase().contains(&part.to_lowercase()))
}

impl Options {
    fn select(&self, mut cases: Vec<Case>) -> Vec<Case> {
        for case in &mut cases {
            case.cells.retain(|cell| wanted(&self.cell, cell));
        }
        cases.retain(|case| wanted(&self.case, &case.name) && !case.cells.is_empty());
        cases
    }

    /// Prints each size's rows as soon as it has them, unless the output is JSON.
    fn measure<'a>(&self, harness: &Harness, cases: &'a [Case]) -> Result<Vec<Row<'a>>> {
        let asked = !self.n.is_empty();
        let mut sizes = BTreeSet::from_iter(self.n.iter().copied());
        for case in cases.iter().filter(|_| !asked) {
            match case.sizes {
                Sizes::Only(n) => sizes.extend([n]),
                Sizes::All | Sizes::Large => sizes.extend(SIZES),
            }
        }
        let rates: &[f64] = if self.rate.is_empty() {
            &[RATE]
        } else {
            &self.rate
        };
        let mut rows = Vec::new();
        for &rate in rates {
            for &n in &sizes {
                let due = |case: &&Case| case.runs_at(n, asked);
                let cases: Vec<&Case> = cases.iter().filter(due).collect();
                let new = rows::measure(harness, &cases, n, rate, self.rounds)?;
                if !self.json {
                    print!("{}", report::text(&new));
                }
                rows.extend(new);
            }
        }
        ensure!(
            !rows.is_empty(),
            "these cases do not run at this size: leave out --n"
        );
        Ok(rows)
    }
}

#[test]
fn numbers_are_read_as_people_type_them() {
    assert_eq!(parse_count("1e6"), parse_count("1_000_000"));
    assert_eq!(parse_count("1e6"), Ok(1_000_000));
    assert_eq!(parse_rate("1%"), Ok(RATE));
    assert_eq!(parse_rate("0.01"), Ok(RATE));
    for bad in ["", "NaN", "-1", "1000.5", "1e30"] {
        assert!(
            parse_count(bad).is_err() && parse_rate(bad).is_err(),
            "{bad}"
        );
    }
}
