//! Logarithms and powers from IEEE add, multiply and divide alone. They work in `const fn` and
//! without `std`, and give the same bits on every target, which a platform's libm does not.

use core::f64::consts::{LN_2, SQRT_2};

/// Whether the CPU keeps only the low half of a product of two words, as a Cortex-M0 does.
const LACKS_LONG_MULTIPLY: bool = cfg!(all(target_arch = "arm", not(target_has_atomic = "32")));

/// The high half of the product: `x`, as a fraction of 2^64, scaled to `0..range`.
#[inline(always)]
pub(crate) const fn mulhi(x: u64, range: u64) -> u64 {
    // Such a CPU takes four calls for this, so it gets one copy.
    #[inline(never)]
    const fn shared(x: u64, range: u64) -> u64 {
        ((x as u128 * range as u128) >> 64) as u64
    }
    if LACKS_LONG_MULTIPLY {
        shared(x, range)
    } else {
        ((x as u128 * range as u128) >> 64) as u64
    }
}

/// The whole product of two words.
#[inline(always)]
pub(crate) const fn multiply32(a: u32, b: u32) -> u64 {
    // The compiler's routine multiplies all 64 bits.
    #[inline(never)]
    const fn by_halves(a: u32, b: u32) -> u64 {
        let (a0, a1, b0, b1) = (a & 0xffff, a >> 16, b & 0xffff, b >> 16);
        let first = a1 * b0 + ((a0 * b0) >> 16);
        let second = a0 * b1 + (first & 0xffff);
        let high = (a1 * b1) as u64 + (first >> 16) as u64;
        (high << 32) + ((second as u64) << 16) + ((a0 * b0) & 0xffff) as u64
    }
    if LACKS_LONG_MULTIPLY {
        by_halves(a, b)
    } else {
        a as u64 * b as u64
    }
}

/// ln((1 + s) / (1 − s)), for |s| up to 0.18.
const fn log_series(s: f64) -> f64 {
    let mut sum = 0.0;
    let mut odd = 25.0;
    while odd > 0.0 {
        sum = sum * (s * s) + 1.0 / odd;
        odd -= 2.0;
    }
    2.0 * s * sum
}

/// ln x, for finite x > 0.
pub(crate) const fn ln(x: f64) -> f64 {
    if x < f64::MIN_POSITIVE && x > 0.0 {
        return ln(x * (1u64 << 60) as f64) - 60.0 * LN_2;
    }
    let mut exponent = (x.to_bits() >> 52) as i32 - 1023;
    let mut fraction = f64::from_bits(x.to_bits() & ((1 << 52) - 1) | 1f64.to_bits());
    if fraction > SQRT_2 {
        fraction /= 2.0;
        exponent += 1;
    }
    exponent as f64 * LN_2 + log_series((fraction - 1.0) / (fraction + 1.0))
}

/// ln(1 − x), accurate for small x, for 0 ≤ x < 1.
pub(crate) const fn ln_1m(x: f64) -> f64 {
    if x < 0.25 {
        log_series(-x / (2.0 - x))
    } else {
        ln(1.0 - x)
    }
}

/// e^x − 1, for |x| up to ln 2.
const fn exp_series(x: f64) -> f64 {
    let mut sum = 0.0;
    let mut term = 19.0;
    while term > 0.0 {
        sum = (sum + 1.0) * x / term;
        term -= 1.0;
    }
    sum
}

/// e^−x, for x ≥ 0.
pub(crate) const fn exp_neg(x: f64) -> f64 {
    if x > 700.0 {
        return 0.0;
    }
    let halvings = (x / LN_2) as u64;
    (1.0 + exp_series(halvings as f64 * LN_2 - x)) * pow(0.5, halvings)
}

/// 1 − e^−x, accurate for small x, for x ≥ 0.
pub(crate) const fn one_minus_exp_neg(x: f64) -> f64 {
    if x < LN_2 {
        -exp_series(-x)
    } else {
        1.0 - exp_neg(x)
    }
}

pub(crate) const fn pow(mut base: f64, mut exponent: u64) -> f64 {
    let mut result = 1.0;
    while exponent > 0 {
        if exponent & 1 == 1 {
            result *= base;
        }
        base *= base;
        exponent >>= 1;
    }
    result
}

/// The least integer not below x, saturating.
pub(crate) const fn ceil(x: f64) -> u64 {
    let floor = x as u64;
    if (floor as f64) < x {
        floor.saturating_add(1)
    } else {
        floor
    }
}

/// `f64::min`, which would call libm on a CPU without doubles.
pub(crate) const fn at_most(x: f64, limit: f64) -> f64 {
    if x < limit { x } else { limit }
}

/// `f64::max`, likewise.
pub(crate) const fn at_least(x: f64, limit: f64) -> f64 {
    if x > limit { x } else { limit }
}

/// A number that is never 0, in a form that shows the compiler so: dividing by it cannot panic.
#[inline(always)]
pub(crate) const fn divisor(x: u64) -> u64 {
    if x == 0 { 1 } else { x }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_platform() {
        let close = |ours: f64, theirs: f64| {
            assert!((ours / theirs - 1.0).abs() < 1e-13, "{ours} {theirs}")
        };
        for x in [
            1e-320, 1e-300, 1e-18, 1e-7, 0.01, 0.249, 0.251, 0.5, 0.693, 0.7, 0.99,
        ] {
            close(ln(x), x.ln());
            close(ln(x * 1e20), (x * 1e20).ln());
            close(exp_neg(x * 100.0), (-x * 100.0).exp());
            if x > 1e-310 {
                close(ln_1m(x), (-x).ln_1p());
                close(one_minus_exp_neg(x * 3.0), -(-x * 3.0).exp_m1());
            }
        }
        close(exp_neg(700.0), (-700f64).exp());
        assert_eq!([exp_neg(701.0), exp_neg(1e300)], [0.0; 2]);
        assert_eq!(
            [ceil(0.0), ceil(2.0), ceil(2.1), ceil(1e30)],
            [0, 2, 3, u64::MAX]
        );
    }
}
