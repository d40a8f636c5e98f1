//! `--billion`: one very large filter.

use anyhow::{Result, bail, ensure};
use serde_json::json;

use super::case::RATE;
use super::harness::Harness;
use super::report::{count, number, percent};
use super::{Options, docs};

pub const KEYS: u64 = 1_000_000_000;

pub struct Outcome {
    n: u64,
    seconds: f64,
    bytes: f64,
    rate: f64,
    peak_bytes: f64,
}

pub fn measure(harness: &Harness, n: u64) -> Result<Outcome> {
    let command = harness.sh.cmd(&harness.portable).arg("billion");
    let output = command
        .args(["--n", &n.to_string(), "--rate", &RATE.to_string()])
        .read()?;
    let fields: Result<Vec<f64>, _> = output.split('\t').map(str::parse).collect();
    let [seconds, bytes, rate, peak_bytes] = fields?[..] else {
        bail!("the harness printed {output:?}");
    };
    Ok(Outcome {
        n,
        seconds,
        bytes,
        rate,
        peak_bytes,
    })
}

impl Outcome {
    pub fn table(&self) -> String {
        let (keys, mib) = (self.n as f64, f64::from(1 << 20));
        docs::table(
            "Keys | Build | Per key | Bits per key | Measured rate | Filter | Peak memory",
            [vec![
                count(self.n),
                number(self.seconds) + " s",
                number(self.seconds * 1e9 / keys) + " ns",
                format!("{:.2}", self.bytes * 8.0 / keys),
                percent(self.rate),
                number(self.bytes / mib) + " MiB",
                number(self.peak_bytes / mib) + " MiB",
            ]],
        )
    }
}

pub fn run(options: &Options) -> Result<()> {
    ensure!(options.n.len() <= 1, "--billion takes one --n");
    let n = options.n.first().copied().unwrap_or(KEYS);
    let outcome = measure(&Harness::build()?, n)?;
    if options.json {
        let figures = json!({
            "n": n, "seconds": outcome.seconds, "bytes": outcome.bytes as u64,
            "measured_rate": outcome.rate, "peak_bytes": outcome.peak_bytes as u64,
        });
        println!("{figures:#}");
    } else {
        print!("{}", outcome.table());
    }
    Ok(())
}
