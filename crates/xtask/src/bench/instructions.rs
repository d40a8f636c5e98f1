//! The instructions in one `bloomwire_contains_u64`. Callgrind has no AVX-512, so on x86-64 this
//! is the AVX2 kernel's count.

use anyhow::{Context, Result};
use serde_json::{Value, json};
use xshell::{Shell, cmd};

use super::harness::link_bloomwire;
use crate::{project, tools};

pub const NAME: &str = "library-instructions";
pub const TITLE: &str = "`bloomwire_contains_u64` on a blocked XXH3 filter";
const TARGET: f64 = 50.0;
const CALLS: u32 = 10_000;

pub fn count(sh: &Shell) -> Result<f64> {
    tools::apt(&["valgrind"])?;
    let (dir, link) = (project::out_dir("bench")?, link_bloomwire()?);
    let (program, profile) = (dir.join("instructions"), dir.join("callgrind.out"));
    cmd!(
        sh,
        "cc -O2 -Iinclude crates/bench/adapters/instructions.c {link...} -o {program}"
    )
    .arg(format!("-DCALLS={CALLS}"))
    .quiet()
    .run()?;
    cmd!(
        sh,
        "valgrind -q --tool=callgrind --callgrind-out-file={profile}"
    )
    .arg("--toggle-collect=bloomwire_contains_u64")
    .arg(&program)
    .quiet()
    .run()?;
    let profile = sh.read_file(profile)?;
    let total = profile.lines().find_map(|l| l.strip_prefix("summary: "));
    Ok(total.context("Callgrind gave no total")?.parse::<f64>()? / f64::from(CALLS))
}

pub fn text(count: f64) -> String {
    let verdict = if count <= TARGET { "met" } else { "missed" };
    format!("{TITLE} takes {count:.0} instructions; target {TARGET}: {verdict}.\n")
}

pub fn json(count: f64) -> Value {
    json!({
        "case": NAME, "n": CALLS, "peer": format!("{TARGET} instructions"),
        "ratio": TARGET / count, "target": 1.0, "rate": 0.01, "cells": [], "instructions": count,
    })
}
