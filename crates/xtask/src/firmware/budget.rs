//! What it costs to open, verify and query a blocked filter at 1% with 16-byte keys.

use std::fmt::Display;
use std::fs;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::board::{Board, CORTEX_M0, CORTEX_M4, CORTEX_M4_SOFT, CORTEX_M33, RV32IMC};
use super::profile::Profile;
use super::{elf, program, purity};

/// Flash, RAM, stack and instructions, in that order.
type Figures = [u32; 4];
const NAMES: [&str; 4] = ["flash", "ram", "stack", "instructions"];
const ANY: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Case {
    board: &'static Board,
    hash: &'static str,
    has_secret: bool,
    budget: Figures,
}

impl Case {
    const fn new(board: &'static Board, hash: &'static str, budget: Figures) -> Self {
        Self {
            board,
            hash,
            has_secret: false,
            budget,
        }
    }

    const fn with_secret(self) -> Self {
        Self {
            has_secret: true,
            ..self
        }
    }

    fn name(&self) -> String {
        format!(
            "{}{}",
            self.hash,
            if self.has_secret { "-secret" } else { "" }
        )
    }
}

const SIPHASH: &str = "siphash13";
const M0: Case = Case::new(&CORTEX_M0, SIPHASH, [3072, 0, 256, 1000]);
const M4: Case = Case::new(&CORTEX_M4, SIPHASH, [3072, 0, 256, 550]);
const CASES: [Case; 10] = [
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
    pub fn measure(boards: &[&'static Board]) -> Result<Self> {
        let rows = cases(boards)
            .into_iter()
            .map(|case| Ok((case, measure(&case)?.0)));
        Ok(Self(rows.collect::<Result<_>>()?))
    }

    /// Each CPU's figures for SipHash without a secret.
    pub fn json(&self) -> Value {
        let rows = self.0.iter().filter(|(case, _)| case.name() == SIPHASH);
        rows.map(|(case, [flash, ram, stack, instructions])| {
            json!({
                "board": case.board.name,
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
                "| {board:14} | {hash:16} | {flash:>5} | {ram:>3} | {stack:>5} | {count:>12} |\n"
            )
        };
        let mut table = row(
            "Board",
            "Hash",
            [&"Flash", &"RAM", &"Stack", &"Instructions"],
        );
        table += "|----------------|------------------|------:|----:|------:|-------------:|\n";
        for (case, [flash, ram, stack, count]) in &self.0 {
            table += &row(case.board.name, &case.name(), [flash, ram, stack, count]);
        }
        table
    }

    /// Fails, naming every figure that is past its budget.
    pub fn enforce(&self) -> Result<()> {
        let mut excesses = String::new();
        for (case, figures) in &self.0 {
            for ((name, figure), budget) in NAMES.iter().zip(figures).zip(&case.budget) {
                if figure > budget {
                    let (board, case) = (case.board.name, case.name());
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
        let (figures, profile) = measure(&case)?;
        print!("{}{profile}", Report(vec![(case, figures)]).table());
    }
    Ok(())
}

fn measure(case: &Case) -> Result<(Figures, Profile)> {
    let board = case.board;
    let folder = program::fresh_folder(board, &format!("budget-{}", case.name()))?;
    let [maker, with, without] =
        ["maker.elf", "with.elf", "without.elf"].map(|name| folder.join(name));
    let hash = &format!("-DHASH=bloomwire_use_{}", case.hash);
    let secret = if case.has_secret {
        "-DSECRET=secret"
    } else {
        "-DSECRET=NULL"
    };

    fs::write(folder.join("flash.bin"), [])?;
    program::link(
        board,
        &maker,
        &["tests/firmware/budget_filter.c", hash, secret],
    )?;
    board.run(&maker)?;
    let file = fs::read(folder.join("flash.bin"))?;
    fs::write(folder.join("filter.inc"), program::c_bytes(&file))?;

    program::link(board, &with, &["tests/firmware/budget.c", hash, secret])?;
    program::link(board, &without, &["tests/firmware/budget.c", secret])?;
    purity::check_program(board, &with)?;
    let (size, base) = (elf::size(board, &with)?, elf::size(board, &without)?);

    let profile = Profile::take(board, &with, &without)?;
    let figures = [
        size.flash - base.flash,
        size.ram - base.ram,
        profile.stack(),
        profile.instructions(),
    ];
    Ok((figures, profile))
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
