//! The public items that the second release adds to `bloomwire-foreign`.

use bloomwire_foreign::{Database, DatabaseFile, Error, Filter, Format, KeyType, ParquetColumn, Size, Table, TableInfo};
use std::path::Path;

fn main() -> Result<(), Error> {
    assert!(Format::KNOWN.contains(&Format::RocksDbLegacy));
    let holding = |format, keys: &[&str]| {
        let mut filter = Filter::new(format, 10, Size::BitsPerKey(10.0))?;
        keys.iter().try_for_each(|key| filter.insert(key).map(drop))?;
        Filter::from_vec(format, filter.to_bytes())
    };
    println!("{} {:02x?}", Format::RocksDbLegacy, holding(Format::RocksDbLegacy, &["ada", "bob"])?.to_bytes());
    let mut both = holding(Format::Guava, &["ada"])?;
    both.union(&holding(Format::Guava, &["bob"])?)?;
    both.intersect(&holding(Format::Guava, &["bob", "eve"])?)?;
    println!("{:?}", ["ada", "bob", "eve"].map(|key| both.contains(key)));
    ParquetColumn::from_bytes(include_bytes!("../v1-programs/int64.parquet"), "k", KeyType::Text)?;

    let table = Table::open(include_bytes!("files/000007.sst"))?;
    let TableInfo { format, filter, parts, bytes, prefix, column_family, keys, bits, .. } = table.info();
    println!("{format} {filter} {parts} {bytes} {prefix:?} {column_family:?} {keys:?} {:?}", bits.map(|bits| bits.hashes));
    println!("{} {} {:?}", table.contains("key-7"), table.contains("key-7000"), table.unfiltered());

    let open = |name| Database::open(Path::new(file!()).with_file_name(name), |path| std::fs::read(path));
    let database = open("files")?;
    let file: &DatabaseFile<Vec<u8>> = &database.files()[0];
    println!("{} {:?} {:?} {:?}", file.name(), file.level(), file.logged_keys(), file.unfiltered());
    assert!(file.contains("key-7") && file.table().is_some() && matches!(open("missing"), Err(Error::Database(_))));
    Ok(())
}
