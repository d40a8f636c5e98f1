//! Every public item of `bloomwire-foreign`.

use std::fmt::Debug;
use std::fs::File;
use std::path::Path;

use bloomwire_foreign::redis::{self, HEADER_ITERATOR, Layout, MAX_CAPACITY, MAX_EXPANSION};
use bloomwire_foreign::{Error, Filter, Format, Info, KeyType, ParquetColumn, Size};

fn sum(bytes: &[u8]) -> u32 {
    let step = |sum: u32, &byte: &u8| sum.wrapping_mul(31).wrapping_add(byte.into());
    bytes.iter().fold(0, step)
}

fn traits() {
    fn shared<T: Debug + Send + Sync + Unpin>() {}
    fn owned<T: Clone + PartialEq + Debug + Send + Sync + Unpin>() {}
    fn copied<T: Copy + PartialEq + Debug + Send + Sync>() {}
    fn name<T: Eq + std::hash::Hash>() {}
    fn exact<T: Eq>() {}
    let _ = (shared::<Filter>, shared::<ParquetColumn>, owned::<Error>);
    let _ = (owned::<Info>, owned::<Layout>, owned::<redis::Filter>);
    let _ = (copied::<Format>, copied::<Size>, copied::<KeyType>);
    let _ = (copied::<redis::Options>, name::<Format>);
    let _ = (exact::<Error>, exact::<KeyType>);
}

fn formats() -> Result<(), Error> {
    use Format::*;
    let sketches = [Parquet, Guava, Guava32, Spark, SparkV1];
    let stores = [Redis, RedisNonScaling, RocksDb, LevelDb];
    for format in sketches.into_iter().chain(stores) {
        assert!(Format::ALL.contains(&format) && format.name().parse() == Ok(format));
        let mut filter = Filter::new(format, 1000, Size::Rate(0.01))?;
        for key in 0..900 {
            filter.insert(format!("key {key}"))?;
        }
        let mut file = Vec::new();
        filter
            .write_to(&mut file)
            .expect("a vector takes any bytes");
        assert_eq!(file, filter.to_bytes());
        assert!(Filter::from_bytes(format, &file)?.contains("key 7"));
        let info = filter.info();
        let facts: (Format, &str, u64, u32) = (info.format, info.hash, info.bytes, info.hashes);
        let plan: (Option<i32>, Option<u64>) = (info.seed, info.capacity);
        println!("{format} {:x} {facts:?} {plan:?}", sum(&file));
        let (rate, keys): (Option<f64>, f64) = (info.target_rate, info.estimated_keys);
        println!("  {rate:?} {keys:.0} {}", info.estimated_rate < 0.02);
    }
    let seeded = Filter::with_seed(Spark, 100, Size::BitsPerKey(10.0), -7)?;
    println!("{:x}", sum(&seeded.to_bytes()));

    use KeyType::*;
    for spelling in [Text, Hex, Int, Int32, Utf16, KeyType::default()] {
        let mut buffer = Vec::new();
        println!("{:?}", spelling.encode(Guava, b"42", &mut buffer)?);
    }
    Ok(())
}

fn redis_bloom() -> Result<(), Error> {
    let limits: (i64, u64, u32) = (HEADER_ITERATOR, MAX_CAPACITY, MAX_EXPANSION);
    let mut options = redis::Options::default();
    (options.capacity, options.rate) = (2u64, 0.001f64);
    (options.expansion, options.non_scaling) = (4u32, false);
    let mut filter = redis::Filter::new(Layout::new(options)?)?;
    let new = [filter.insert(b"a")?, filter.insert(b"b")?];
    let refused = filter.insert_within(b"c", |_bytes: u64| false);
    println!("{limits:?} {new:?} {refused:?} {}", filter.insert(b"c")?);

    let layout = Layout::from_header(&filter.layout().to_header())?;
    let sizes: [u64; 3] = [layout.capacity(), layout.size(), layout.items()];
    println!("{sizes:?} {} {:?}", layout.layers(), layout.expansion());
    let mut copy = redis::Filter::new(layout)?;
    for (iterator, data) in filter.chunks() {
        copy.load_chunk(iterator, data)?;
    }
    assert!(copy == filter && copy.contains(b"c"));
    println!("{:?}", copy.chunk(HEADER_ITERATOR));
    assert!(Filter::from(copy).contains(b"a"));
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    traits();
    formats()?;
    redis_bloom()?;

    let file = File::open(Path::new(file!()).with_file_name("int64.parquet"))?;
    let column = ParquetColumn::open(&file, "k", KeyType::Text)?;
    let filters: &[Option<Filter>] = column.filters();
    let groups: Vec<usize> = column.row_groups(b"-42")?.collect();
    println!("{} {groups:?} {}", filters.len(), column.contains(b"-42")?);
    assert!(ParquetColumn::is_parquet_file(b"PAR1"));

    use Error::*;
    let worded = [Malformed, Unsupported, Parameter, Key, ParquetFile];
    println!("{:?}", worded.map(|error| error(String::from("why"))));
    println!(
        "{:?}",
        [OutOfMemory(1u64), Full, ChunkOutside, ChunkTooLong]
    );
    Ok(())
}
