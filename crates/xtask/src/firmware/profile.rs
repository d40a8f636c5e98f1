//! Where a program's flash, stack and instructions go.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use anyhow::{Context, Result};

use super::board::Board;
use super::elf::{self, Symbol};
use super::trace::{self, Call, Step};

/// Amounts, each with the name of its function or datum.
type Shares = Vec<(u32, String)>;

pub struct Profile {
    /// The symbols that the library adds.
    flash: Shares,
    /// For each function that `main` calls, the frames at its deepest.
    chains: BTreeMap<u32, Shares>,
    /// The longest query.
    query: Shares,
}

impl Profile {
    /// Runs the program `with` the library. The one `without` it tells which symbols are its own.
    /// `query` names the function whose instructions are counted.
    pub fn take(board: &Board, with: &Path, without: &Path, query: Option<&str>) -> Result<Self> {
        let (mut symbols, base) = (elf::symbols(board, with)?, elf::symbols(board, without)?);
        symbols.retain(|symbol| !symbol.addresses.is_empty());
        symbols.sort_by_key(|symbol| symbol.addresses.start);
        symbols.dedup_by_key(|symbol| symbol.addresses.start);
        let addresses = |name: &str| {
            let symbol = symbols.iter().find(|symbol| symbol.name == name);
            let addresses = symbol.map(|symbol| &symbol.addresses);
            addresses.with_context(|| format!("{} has no `{name}`", with.display()))
        };
        let log = board.trace(with)?;
        let mut calls = trace::calls(&log, board.family.registers, addresses("main")?)?;

        let query = match query {
            None => Shares::new(),
            Some(name) => {
                let entry = addresses(name)?.start;
                let queries = calls.iter().filter(|call| call[0].address == entry);
                let query = queries.max_by_key(|call| call.len());
                by_function(&symbols, query.context("no query was traced")?)
            }
        };

        calls.sort_by_cached_key(|call| call.iter().map(|step| step.stack).max());
        let chains = calls
            .iter()
            .map(|call| (call[0].address, deepest_chain(&symbols, call)));

        let mut flash: Shares = symbols
            .iter()
            .filter(|symbol| base.iter().all(|own| own.name != symbol.name))
            .map(|symbol| (symbol.addresses.len() as u32, symbol.name.clone()))
            .collect();
        flash.sort_by(|a, b| b.cmp(a));
        Ok(Self {
            flash,
            chains: chains.collect(),
            query,
        })
    }

    /// The most stack that any call takes.
    pub fn stack(&self) -> u32 {
        self.stack_of("")
    }

    /// The same for calls of the functions whose names start with `prefix`.
    pub fn stack_of(&self, prefix: &str) -> u32 {
        let is_named = |chain: &&Shares| chain.first().is_some_and(|top| top.1.starts_with(prefix));
        let chains = self.chains.values().filter(is_named);
        chains.map(total).max().unwrap_or(0)
    }

    /// The most instructions that any query takes.
    pub fn instructions(&self) -> u32 {
        total(&self.query)
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let chains = self.chains.values().filter(|chain| total(chain) > 0);
        let sections = [("Flash by symbol, without nameless constants", &self.flash)]
            .into_iter()
            .chain(chains.map(|chain| ("Stack by frame, outermost first", chain)))
            .chain([("Instructions of a query by function", &self.query)]);
        for (title, shares) in sections {
            writeln!(f, "\n{:8}  {title}", total(shares))?;
            for (amount, name) in shares {
                writeln!(f, "{amount:8}    {name}")?;
            }
        }
        writeln!(f)
    }
}

fn total(shares: &Shares) -> u32 {
    shares.iter().map(|(amount, _)| amount).sum()
}

/// The last of the sorted symbols that starts at or before a step.
fn owner<'a>(symbols: &'a [Symbol], step: &Step) -> &'a Symbol {
    let after = symbols.partition_point(|symbol| symbol.addresses.start <= step.address);
    &symbols[after.saturating_sub(1)]
}

fn by_function(symbols: &[Symbol], call: &Call) -> Shares {
    let mut counts = BTreeMap::new();
    for step in call {
        *counts.entry(&owner(symbols, step).name).or_default() += 1;
    }
    let mut shares: Shares = counts
        .into_iter()
        .map(|(name, count)| (count, name.clone()))
        .collect();
    shares.sort_by(|a, b| b.cmp(a));
    shares
}

/// The functions that are running when the stack is deepest, and each one's frame.
fn deepest_chain(symbols: &[Symbol], call: &Call) -> Shares {
    let (mut running, mut deepest) = (Vec::<(&Symbol, u32)>::new(), Shares::new());
    for step in call {
        let function = owner(symbols, step);
        let is_it = |(other, _): &(&Symbol, u32)| other.addresses == function.addresses;
        match running.iter().position(is_it) {
            Some(level) => running.truncate(level + 1),
            None => running.push((function, step.stack)),
        }
        if step.stack > total(&deepest) {
            let mut end = step.stack;
            let frames = running.iter().rev().map(|(function, start)| {
                let frame = end.saturating_sub(*start);
                end -= frame;
                (frame, function.name.clone())
            });
            deepest = frames.collect();
            deepest.reverse();
        }
    }
    deepest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_out_stack_and_instructions() {
        let symbols = [("outer", 0), ("small", 10), ("large", 20)].map(|(name, start)| Symbol {
            name: name.into(),
            addresses: start..start + 10,
            is_global: true,
            is_defined: true,
        });
        let addresses = [0, 2, 10, 12, 4, 20, 22, 24, 6];
        let stacks = [0, 8, 8, 12, 8, 8, 40, 8, 0];
        let steps = addresses.into_iter().zip(stacks);
        let call = steps
            .map(|(address, stack)| Step { address, stack })
            .collect();
        let share = |(amount, name): (u32, &str)| (amount, name.to_owned());
        assert_eq!(
            deepest_chain(&symbols, &call),
            [(8, "outer"), (32, "large")].map(share)
        );
        assert_eq!(
            by_function(&symbols, &call),
            [(4, "outer"), (3, "large"), (2, "small")].map(share)
        );
    }
}
