//! `--billion`: one very large filter.

use anyhow::{Result, bail, ensure};
use serde_json::json;

use super::case::RATE;
use super::harness::{Harness, machine};
use super::report::{count, number, percent};
use super::{Options, docs};

pub fn run(options: &Options) -> Result<()> {
    ensure!(options.n.len() <= 1, "--billion takes one --n");
    let n = options.n.first().copied().unwrap_or(1_000_000_000);
    let harness = Harness::build()?;
    let command = harness.sh.cmd(&harness.portable).arg("billion");
    let output = command
        .args(["--n", &n.to_string(), "--rate", &RATE.to_string()])
        .read()?;
    let fields: Result<Vec<f64>, _> = output.split('\t').map(str::parse).collect();
    let [seconds, bytes, rate, peak] = fields?[..] else {
        bail!("the harness printed {output:?}");
    };
    let (keys, mib) = (n as f64, f64::from(1 << 20));
    let table = docs::table(
        "Keys | Build | Per key | Bits per key | Measured rate | Filter | Peak memory",
        [vec![
            count(n),
            number(seconds) + " s",
            number(seconds * 1e9 / keys) + " ns",
            format!("{:.2}", bytes * 8.0 / keys),
            percent(rate),
            number(bytes / mib) + " MiB",
            number(peak / mib) + " MiB",
        ]],
    );
    if options.json {
        let figures = json!({
            "n": n, "seconds": seconds, "bytes": bytes as u64,
            "measured_rate": rate, "peak_bytes": peak as u64,
        });
        println!("{figures:#}");
    } else {
        print!("{table}");
    }
    if options.write {
        let size = options.n.iter().map(|&n| format!(" --n {}", count(n)));
        let (size, machine) = (size.collect::<String>(), machine(&harness.sh)?);
        let source = format!("From `cargo xtask bench --billion{size} --write` on {machine}.");
        docs::update(&[("billion", format!("{table}\n{source}\n"))])?;
    }
    Ok(())
}
