//! Results: a row for each case, size and rate, with a cell for each key shape and operation.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};

use super::case::{Case, Figures, RATE};
use super::harness::Harness;

pub struct Cell<'a> {
    pub name: &'a str,
    pub ours: Figures,
    pub theirs: Figures,
}

impl Cell<'_> {
    pub fn ratio(&self) -> f64 {
        self.theirs.nanoseconds / self.ours.nanoseconds
    }
}

pub struct Row<'a> {
    pub case: &'a Case,
    pub n: u64,
    pub rate: f64,
    /// Never empty.
    pub cells: Vec<Cell<'a>>,
}

impl Row<'_> {
    fn geometric_mean(&self, value: impl Fn(&Cell) -> f64) -> f64 {
        let logs = self.cells.iter().map(|cell| value(cell).ln());
        (logs.sum::<f64>() / self.cells.len() as f64).exp()
    }

    pub fn ratio(&self) -> f64 {
        self.geometric_mean(|cell| cell.ratio())
    }

    /// Our figures and the peer's, over all cells.
    pub fn means(&self) -> [Figures; 2] {
        let sides: [fn(&Cell) -> Figures; 2] = [|cell| cell.ours, |cell| cell.theirs];
        sides.map(|side| Figures {
            nanoseconds: self.geometric_mean(|cell| side(cell).nanoseconds),
            bits_per_key: side(&self.cells[0]).bits_per_key,
            rate: self.cells.iter().map(|cell| side(cell).rate).sum::<f64>()
                / self.cells.len() as f64,
        })
    }

    pub fn worst(&self) -> &Cell<'_> {
        let cells = self.cells.iter();
        cells
            .min_by(|a, b| a.ratio().total_cmp(&b.ratio()))
            .expect("a row has cells")
    }

    pub fn target(&self) -> Option<f64> {
        self.case.target_at(self.n).filter(|_| self.rate == RATE)
    }

    /// Whether the target holds for every cell, for their mean alone, or not at all.
    pub fn verdict(&self) -> &'static str {
        match self.target() {
            None => "",
            Some(target) if self.worst().ratio() >= target => "met",
            Some(target) if self.ratio() >= target => "met on average",
            Some(_) => "missed",
        }
    }
}

fn trial(contestant: &str, cell: &str) -> String {
    format!("{contestant}/{cell}").trim_end_matches('/').into()
}

/// Runs each build once. A trial that several cases share is timed once.
pub fn measure<'a>(
    harness: &Harness,
    cases: &[&'a Case],
    n: u64,
    rate: f64,
    rounds: u16,
) -> Result<Vec<Row<'a>>> {
    let mut trials = BTreeMap::<_, BTreeSet<_>>::new();
    for case in cases {
        for cell in &case.cells {
            let names = case.contestants().map(|contestant| trial(contestant, cell));
            trials.entry(case.build).or_default().extend(names);
        }
    }
    let mut results = BTreeMap::new();
    for (build, trials) in trials {
        results.insert(build, harness.time(build, (n, rate, rounds), &trials)?);
    }
    let row = |&case: &&'a Case| {
        let cell = |name: &'a String| {
            let figures =
                |contestant: &String| results[&case.build].get(&trial(contestant, name)).copied();
            let theirs = case.theirs.iter().filter_map(figures);
            Some(Cell {
                name,
                ours: figures(&case.ours)?,
                theirs: theirs.min_by(|a, b| a.nanoseconds.total_cmp(&b.nanoseconds))?,
            })
        };
        let cells: Option<_> = case.cells.iter().map(cell).collect();
        Ok(Row {
            case,
            n,
            rate,
            cells: cells.with_context(|| format!("the harness left out {}", case.name))?,
        })
    };
    cases.iter().map(row).collect()
}

#[test]
fn a_target_is_met_only_if_the_worst_cell_meets_it() {
    let case = &super::case::case("", "", "", ("", "")).targets([1.5, 9.0, 9.0]);
    let figures = |nanoseconds| Figures {
        nanoseconds,
        bits_per_key: 10.0,
        rate: RATE,
    };
    let row = |rate, times: [f64; 2]| {
        let cell = |time| Cell {
            name: "",
            ours: figures(2.0),
            theirs: figures(time),
        };
        let cells = times.map(cell).into();
        Row {
            case,
            n: 1000,
            rate,
            cells,
        }
    };
    assert!((row(RATE, [2.0, 8.0]).ratio() - 2.0).abs() < 1e-9);
    assert_eq!(row(RATE, [3.0, 8.0]).verdict(), "met");
    assert_eq!(row(RATE, [2.0, 8.0]).verdict(), "met on average");
    assert_eq!(row(RATE, [1.0, 8.0]).verdict(), "missed");
    assert_eq!(row(0.001, [1.0, 8.0]).verdict(), "");
}
