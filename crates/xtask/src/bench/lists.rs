//! Long lists of made-up e-mail addresses, the same on every run.

use std::fmt::{self, Display, Formatter};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;

const SYLLABLES: [&str; 16] = [
    "an", "bel", "cor", "da", "el", "fin", "gra", "hu", "is", "jo", "ka", "lin", "mar", "no",
    "ros", "ti",
];
const DOMAINS: [&str; 4] = [
    "example.com",
    "example.org",
    "mail.example",
    "post.example.net",
];

/// SplitMix64's output function, which scatters consecutive numbers.
pub fn scatter(number: u64) -> u64 {
    let z = number.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// A person's address. Different numbers give different addresses.
pub struct Address(pub u64);

impl Display for Address {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        // The syllables spell the low 20 bits of a shuffled number, and the digits the rest.
        let code = self.0 ^ (scatter(self.0 >> 12) & 0xfff);
        let code = code ^ ((scatter(code & 0xfff) & 0x3fff) << 12);
        let [a, b, c, d, e] = [0, 4, 8, 12, 16].map(|at| SYLLABLES[(code >> at) as usize % 16]);
        let domain = DOMAINS[scatter(self.0) as usize % 4];
        write!(out, "{a}{b}.{c}{d}{e}{}@{domain}", code >> 20)
    }
}

pub fn write(path: &Path, mut lines: impl Iterator<Item = impl Display>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 20, File::create(path)?);
    lines.try_for_each(|line| writeln!(out, "{line}"))?;
    // Written out now, so that no contestant pays for it.
    Ok(out.into_inner()?.sync_all()?)
}
