//! The budgets for opening, verifying and querying a filter, and the figures beside them.

use std::fmt::Display;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::board::{Board, CORTEX_M0, CORTEX_M4, CORTEX_M4_SOFT, CORTEX_M33, RV32IMC};
use super::case::{Case, Figures, Reader, SIPHASH};

const NAMES: [&str; 4] = ["flash", "ram", "stack", "instructions"];
const ANY: u32 = u32::MAX;

const M0: Case = Case::new(&CORTEX_M0, SIPHASH, [3072, 0, 256, 1000]);
const M4: Case = Case::new(&CORTEX_M4, SIPHASH, [3072, 0, 256, 550]);
const CASES: &[Case] = &[
    M0,
    M4,
    Case::new(&CORTEX_M4_SOFT, SIPHASH, M4.budget),
    Case::new(&CORTEX_M33, SIPHASH, M4.budget),
    Case::new(&RV32IMC, SIPHASH, [ANY, 0, ANY, ANY]),
    M0.with_secret(),
    M4.with_secret(),
    Case::new(&CORTEX_M0, "xxh3", [ANY, 0, ANY, ANY]),
    Case::new(&CORTEX_M4, "xxh3", [ANY, 0, ANY, 280]),
    Case::new(&RV32IMC, "xxh3", [ANY, 0, ANY, ANY]),
    Case::new(&CORTEX_M0, SIPHASH, [2048, 0, ANY, 900]).through(Reader::Inline),
    Case::new(&CORTEX_M0, "mix64", [1400, 0, ANY, 350]).through(Reader::Inline),
    Case::new(&CORTEX_M0, SIPHASH, [2560, 0, ANY, ANY])
        .through(Reader::Inline)
        .on_static(),
    Case::new(&CORTEX_M0, SIPHASH, [3300, 0, ANY, ANY]).through(Reader::Rust),
    Case::new(&CORTEX_M0, SIPHASH, [4608, 0, 320, 1250]).with_spellings(),
    Case::new(&CORTEX_M4, SIPHASH, [4608, 0, 320, 750]).with_spellings(),
    Case::new(&CORTEX_M0, SIPHASH, [4608, 0, ANY, ANY])
        .through(Reader::Rust)
        .with_spellings(),
    Case::new(&CORTEX_M0, SIPHASH, [5120, 0, ANY, ANY]).through(Reader::Job("packet")),
    Case::new(&CORTEX_M0, SIPHASH, [6656, 0, ANY, ANY])
        .through(Reader::Job("packet"))
        .with_spellings(),
    Case::new(&CORTEX_M0, SIPHASH, [ANY, 0, ANY, 2500]).through(Reader::Job("window")),
    Case::new(&CORTEX_M0, SIPHASH, [ANY, 0, ANY, 2500])
        .through(Reader::Job("window"))
        .with_spellings(),
];

/// The cases of these boards. A board that has no budget is still measured with SipHash.
fn cases(boards: &[&'static Board]) -> Vec<Case> {
    let is_for = |case: &Case, board: &Board| case.board.name == board.name;
    let mut cases = CASES.to_vec();
    cases.retain(|case| boards.iter().any(|board| is_for(case, board)));
    for board in boards {
        if !cases.iter().any(|case| is_for(case, board)) {
            cases.push(Case::new(board, SIPHASH, [ANY, 0, ANY, ANY]));
        }
    }
    cases
}

pub struct Report(Vec<(Case, Figures)>);

impl Report {
    /// If `plain_only`, just the blocked filter with SipHash and no secret.
    pub fn measure(boards: &[&'static Board], plain_only: bool) -> Result<Self> {
        let rows = cases(boards)
            .into_iter()
            .filter(|case| !plain_only || case.name() == SIPHASH)
            .map(|case| Ok((case, case.measure()?.0)));
        Ok(Self(rows.collect::<Result<_>>()?))
    }

    pub fn json(&self) -> Value {
        let rows = self.0.iter();
        rows.map(|(case, [flash, ram, stack, instructions])| {
            json!({
                "board": case.board_name(),
                "flash": flash,
                "ram": ram,
                "stack": stack,
                "instructions": instructions,
            })
        })
        .collect()
    }

    /// In Markdown, padded to read well in a terminal too.
    pub fn table(&self) -> String {
        let row = |board: &str, hash: &str, [flash, ram, stack, count]: [&dyn Display; 4]| {
            format!(
                "| {board:26} | {hash:16} | {flash:>5} | {ram:>3} | {stack:>5} | {count:>12} |\n"
            )
        };
        let mut table = row(
            "Board",
            "Hash",
            [&"Flash", &"RAM", &"Stack", &"Instructions"],
        );
        table += "|----------------------------|------------------|------:|----:|------:|-------------:|\n";
        for (case, [flash, ram, stack, count]) in &self.0 {
            table += &row(&case.board_name(), &case.name(), [flash, ram, stack, count]);
        }
        table
    }

    /// Fails, naming every figure that is past its budget.
    pub fn enforce(&self) -> Result<()> {
        let mut excesses = String::new();
        for (case, figures) in &self.0 {
            for ((name, figure), budget) in NAMES.iter().zip(figures).zip(&case.budget) {
                if figure > budget {
                    let (board, case) = (case.board_name(), case.name());
                    excesses += &format!("\n  {board}, {case}: {name} is {figure}, over {budget}");
                }
            }
        }
        ensure!(excesses.is_empty(), "past a budget:{excesses}");
        Ok(())
    }
}

/// Prints where one board's flash, stack and instructions go.
pub fn explain(board: &'static Board) -> Result<()> {
    for case in cases(&[board]) {
        let (figures, profile) = case.measure()?;
        print!("{}{profile}", Report(vec![(case, figures)]).table());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_figure_may_reach_its_budget_but_not_pass_it() {
        assert!(Report(vec![(M0, [3072, 0, 256, 1000])]).enforce().is_ok());
        let error = Report(vec![(M4, [3072, 0, 260, 551])])
            .enforce()
            .unwrap_err();
        assert_eq!(
            error.to_string(),
            "past a budget:\n  cortex-m4, siphash13: stack is 260, over 256\
             \n  cortex-m4, siphash13: instructions is 551, over 550"
        );
    }
}
