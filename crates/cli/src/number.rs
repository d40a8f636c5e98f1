//! Numbers as people type and read them.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

/// A count such as `1e6`, `1_000_000`, `1,000,000`, `10M` or `2^20`.
pub fn count(text: &str) -> Result<u64> {
    ensure!(
        !text.trim_end().ends_with(['b', 'B']),
        "B could mean bytes or billions; write a count such as 500k, 10M or 1e9"
    );
    whole(text, "a count such as 1000, 1e6 or 10M")
}

/// A size such as `4096`, `64KiB` or `1.5MB`.
pub fn bytes(text: &str) -> Result<u64> {
    whole(text, "a size such as 4096, 64KiB or 10MB")
}

fn whole(text: &str, expected: &str) -> Result<u64> {
    let text = text.trim();
    if let Some((base, exponent)) = text.split_once('^') {
        let parts = (base.trim().parse::<u64>().ok()).zip(exponent.trim().parse().ok());
        let (base, exponent) = parts.with_context(|| format!("expected {expected}"))?;
        return base
            .checked_pow(exponent)
            .context("the number does not fit in 64 bits");
    }
    let digits = text.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == ' ');
    let integer = digits.split('.').next().unwrap_or_default();
    let in_threes = |group: &str| group.len() == 3;
    ensure!(
        !text[integer.len()..].contains(',')
            && !integer.starts_with("0,")
            && integer.split(',').skip(1).all(in_threes),
        "a comma only separates thousands; write a fraction with a point, as in 1.5M"
    );
    let scaled = text.contains(|c: char| c.is_ascii_alphabetic() && !matches!(c, 'b' | 'B'));
    // 1.000 is a thousand in half of the world.
    ensure!(scaled || !text.contains('.'), "expected {expected}");
    match parse_size::parse_size(text.replace(',', "")) {
        Ok(number) => Ok(number),
        Err(parse_size::Error::PosOverflow) => bail!("the number does not fit in 64 bits"),
        Err(_) => bail!("expected {expected}"),
    }
}

/// A seed: any 64-bit number, in decimal or after `0x`. A negative one is its two's complement.
pub fn seed(text: &str) -> Result<u64> {
    match text.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).context("expected up to 16 hex digits"),
        None => text
            .parse()
            .map(i64::cast_unsigned)
            .or_else(|_| count(text)),
    }
}

/// A false-positive rate such as `0.01`, `1e-6`, `1%`, `5ppm`, `1/1000` or `2^-20`.
pub fn rate(text: &str) -> Result<f64> {
    let text = text.trim();
    let decimal = |text: &str| {
        let number = text.trim().parse::<f64>().ok();
        number.context("expected a rate such as 0.01, 1%, 1e-6 or 1/1000")
    };
    let lower = text.to_ascii_lowercase();
    let mut units = [("%", 2), ("ppm", 6), ("ppb", 9)].into_iter();
    let scaled = units.find_map(|(unit, places)| Some((lower.strip_suffix(unit)?, places)));
    let rate = if let Some((number, places)) = scaled {
        // Moving the point, unlike dividing, makes 0.7% the very same number as 0.007.
        decimal(&format!("{}e-{places}", decimal(number)?))?
    } else if let Some((part, all)) = text.split_once('/').or(text.split_once(" in ")) {
        decimal(part)? / count(all)? as f64
    } else if let Some((base, exponent)) = text.split_once("^-") {
        1.0 / count(&format!("{base}^{exponent}"))? as f64
    } else {
        decimal(text)?
    };
    ensure!(
        rate > 0.0 && rate < 1.0,
        "the rate p must be above 0 and below 1; one in a hundred is 0.01 or 1%"
    );
    Ok(rate)
}

/// A budget such as `10` or `9.6`.
pub fn bits_per_key(text: &str) -> Result<f64> {
    let bits = text.trim().parse::<f64>().ok();
    bits.filter(|bits| bits.is_finite() && *bits > 0.0)
        .context("expected a number above 0, such as 10 or 9.6")
}

/// A time such as `100us`, `1.5ms` or `24h`.
pub fn duration(text: &str) -> Result<Duration> {
    let time = humantime::parse_duration(text).ok();
    time.filter(|time| !time.is_zero())
        .context("expected a time above 0 with its unit, such as 100us, 2ms, 10m or 24h")
}

/// Writes `1,234,567`.
pub fn show_count(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

/// Writes `1.20 MiB`.
pub fn show_bytes(bytes: u64) -> String {
    indicatif::BinaryBytes(bytes).to_string()
}

/// Writes a rate to three figures: `0.998%`, or `1.00e-7` where a percentage is hard to read.
pub fn show_rate(rate: f64) -> String {
    if rate > 0.0 && rate < 0.9995e-5 {
        format!("{rate:.2e}")
    } else {
        // Only certainty shows as 100%.
        let mut percents = (3..=8).map(|figures| rounded(rate * 100.0, figures));
        let percent = percents.find(|&percent| percent != 100.0);
        format!("{}%", percent.unwrap_or(100.0))
    }
}

/// Writes `12.3 ms`.
pub fn show_seconds(seconds: f64) -> String {
    let (scale, unit) = [(1.0, "s"), (1e3, "ms"), (1e6, "us")]
        .into_iter()
        .find(|(scale, _)| seconds * scale >= 1.0)
        .unwrap_or((1e9, "ns"));
    format!("{} {unit}", rounded(seconds * scale, 3))
}

fn rounded(number: f64, figures: usize) -> f64 {
    format!("{number:.0$e}", figures - 1)
        .parse()
        .unwrap_or(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_million_has_many_spellings() {
        for text in
            "1000000|1e6|1E6|1_000_000|1,000,000|1 000 000|1M|1m|1000k|0.001G|10^6".split('|')
        {
            assert_eq!(count(text).unwrap(), 1_000_000, "{text}");
        }
        assert_eq!(bytes("64KiB").unwrap(), 65_536);
        assert_eq!(bytes("2^20").unwrap(), 1 << 20);
        assert_eq!(bytes("1.5 MB").unwrap(), 1_500_000);
        assert_eq!(seed("-1").unwrap(), u64::MAX);
        assert_eq!(seed("0xffffffffffffffff").unwrap(), u64::MAX);
        assert_eq!(seed("18446744073709551615").unwrap(), u64::MAX);
    }

    #[test]
    fn doubtful_counts_are_refused() {
        for text in "|1,5M|0,500M|1.000|1.000.000|1.000,5k|1B|-5|ten|1e30|10,00|2^64|2^-1|^3|2^2^2"
            .split('|')
        {
            assert!(count(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_percentage_is_exactly_its_fraction() {
        for (text, expected) in [
            ("1%", 0.01),
            ("0.7 %", 0.007),
            ("1e-4%", 1e-6),
            ("1/1k", 1e-3),
            ("1 in 2^10", 1.0 / 1024.0),
            ("2^-10", 1.0 / 1024.0),
            ("7 ppm", 7e-6),
            ("0.3PPM", 3e-7),
        ] {
            assert_eq!(rate(text).unwrap(), expected, "{text}");
        }
        for text in ["0", "1", "100%", "-0.1", "NaN", "inf%", "0,1%", "1/0", ""] {
            assert!(rate(text).is_err(), "{text}");
        }
    }

    #[test]
    fn figures_are_short() {
        assert_eq!(show_rate(0.01), "1%");
        assert_eq!(show_rate(0.009_984_2), "0.998%");
        assert_eq!(show_rate(1e-7), "1.00e-7");
        assert_eq!(show_rate(0.0), "0%");
        assert_eq!(show_seconds(0.012_34), "12.3 ms");
    }
}
