//! mix64 on the integers that programs really have. A hash of one multiplication gives some of
//! these shapes ten times the planned rate.

use bloomwire::{Builder, Filter, HashFunction, Hasher, Kernel, Kind, plan};

const KEYS: u64 = 20_000;
/// Every shape keeps indexes below 2^19 apart.
const INDEXES: u64 = 1 << 19;

type Shape = (String, Box<dyn Fn(u64) -> u64>);

fn shapes() -> Vec<Shape> {
    let mut shapes: Vec<Shape> = Vec::new();
    let powers = (0..=45)
        .map(|i| 1 << i)
        .chain((1..=13).map(|i| 10u64.pow(i)));
    // The last three are a Fibonacci number, which the golden ratio spreads worst, twin halves
    // and a countdown.
    let others = [
        3,
        24,
        60,
        255,
        3600,
        86_400,
        65_537,
        2_971_215_073,
        (1 << 32) + 1,
        u64::MAX,
    ];
    for stride in powers.chain(others) {
        shapes.push((
            format!("stride {stride}"),
            Box::new(move |i| i.wrapping_mul(stride)),
        ));
    }
    for tick in [1, 1000, 1_000_000, 1_000_000_000, 60_000_000_000] {
        let at = move |i| 1_700_000_000_000_000_000 + i * tick;
        shapes.push((format!("a timestamp every {tick} ns"), Box::new(at)));
    }
    for row_at in [16, 22, 32, 40, 48] {
        for width in [16, 256, 1024] {
            let cell = move |i| (i / width) << row_at | (i % width);
            shapes.push((
                format!("{width} columns, rows at bit {row_at}"),
                Box::new(cell),
            ));
        }
    }
    for shift in [0, 4, 8, 16, 24, 32] {
        let swapped = move |i: u64| (i << shift).swap_bytes();
        shapes.push((format!("swapped, from bit {shift}"), Box::new(swapped)));
    }
    let digits = |i| (0..8).fold(0, |text, at| text << 8 | (48 + i / 10u64.pow(at) % 10));
    shapes.push(("decimal text".into(), Box::new(digits)));
    shapes.push(("doubles".into(), Box::new(|i| (i as f64).to_bits())));
    shapes.push(("squares".into(), Box::new(|i| i * i)));
    shapes
}

/// Members are either the first keys of a shape, or every second one with strangers between.
fn split(shape: &Shape, interleaved: bool) -> [Vec<u64>; 2] {
    let is_member = |&i: &u64| match interleaved {
        true => i < 2 * KEYS && i % 2 == 0,
        false => i < KEYS,
    };
    let (members, strangers): (Vec<_>, Vec<_>) = (0..INDEXES).partition(is_member);
    [members, strangers].map(|indexes| indexes.into_iter().map(&shape.1).collect())
}

#[test]
fn structured_keys_get_the_rate_in_every_kind() {
    let mut random = fastrand::Rng::with_seed(3);
    for (number, shape) in shapes().iter().enumerate() {
        let [members, strangers] = split(shape, number % 2 == 1);
        let seed = [0, number as u64, random.u64(..)][number % 3];
        let hasher = Hasher::new(HashFunction::Mix64).with_seed(seed);
        // Blocked filters lean hardest on the digest, so they take every shape.
        let other = Kind::ALL[number / 2 % Kind::ALL.len()];
        for (kind, rate, queries) in [
            (Kind::Blocked, 0.01, 200_000),
            (Kind::Blocked, 1e-4, strangers.len()),
            (other, 0.01, 50_000),
        ] {
            let filter = filled(kind, rate, hasher, &members);
            let mut answers = vec![false; queries];
            filter
                .contains_batch(&strangers[..queries], &mut answers)
                .unwrap();
            let passed = answers.iter().filter(|&&maybe| maybe).count() as f64;
            // Five deviations of the count, and a share for the luck of one small filter's bits.
            let expected = rate * queries as f64;
            let luck = if rate < 0.001 { 1.15 } else { 1.05 };
            assert!(
                passed <= luck * expected + 5.0 * expected.sqrt(),
                "{}, seed {seed}, {kind:?} at {rate}: {passed} passed for {expected}",
                shape.0
            );
        }
    }
}

fn filled(kind: Kind, rate: f64, hasher: Hasher, members: &[u64]) -> Filter {
    if kind == Kind::Static {
        let mut builder = Builder::new(rate, hasher).unwrap();
        builder.insert_batch(members).unwrap();
        return builder.build().unwrap();
    }
    let mut filter = Filter::create(plan(kind, KEYS, rate).unwrap(), hasher).unwrap();
    filter.insert_batch(members).unwrap();
    filter
}

/// Batches of integers have a loop of their own, whose ends depend on the batch's length.
#[test]
fn batches_of_every_length_equal_single_calls() {
    for function in [HashFunction::Mix64, HashFunction::Xxh3] {
        let hasher = Hasher::new(function).with_seed(7);
        let geometry = plan(Kind::Blocked, 100, 0.01).unwrap();
        for (kernel, len) in Kernel::available().flat_map(|k| (0..200).map(move |len| (k, len))) {
            let [mut single, mut batch, mut reporting] =
                [(); 3].map(|()| Filter::create(geometry, hasher).unwrap());
            batch.set_kernel(kernel);
            reporting.set_kernel(kernel);
            let keys: Vec<i64> = (0..len).map(|i| i * i % 157 - 50).collect();
            let new: Vec<bool> = keys
                .iter()
                .map(|&key| single.insert(key).unwrap())
                .collect();
            let mut answers = vec![false; keys.len()];
            batch.insert_batch(&keys).unwrap();
            reporting
                .insert_batch_reporting(&keys, &mut answers)
                .unwrap();
            assert_eq!(answers, new);
            assert!(batch.payload() == single.payload() && reporting.payload() == single.payload());

            let asked: Vec<i64> = (-50..len - 50).collect();
            batch.contains_batch(&asked, &mut answers).unwrap();
            assert!(asked.iter().map(|&key| single.contains(key)).eq(answers));
        }
    }
}
