//! The public items that the feature `std` adds.

use std::io;
use std::path::{Path, PathBuf};

use bloomwire::{Error, Filter, Hasher, Kind, Mapped, plan};

fn sendable<T: Send + Sync + std::fmt::Debug>(_: &T) {}

fn main() -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    let secret = [7; 16];
    let hasher = Hasher::default().with_secret(&secret)?;
    let mut filter = Filter::create(plan(Kind::Blocked, 100_000, 0.01)?, hasher)?;
    filter.insert_parallel(&Vec::from_iter(0..100_000u64), 2)?;
    let mut file = Vec::new();
    let written: io::Result<()> = filter.write_to(&mut file);
    written?;
    println!("{} {:02x?}", file.len(), &file[..64]);

    filter.save("ids.bloom")?;
    filter.save(PathBuf::from("ids.bloom"))?;
    assert_eq!(std::fs::read("ids.bloom")?, file);
    assert_eq!(Filter::load(Path::new("ids.bloom"), Some(&secret))?, filter);
    // SAFETY: nothing writes to the file while it is mapped.
    let mapped: [Filter<Mapped>; 2] = unsafe {
        [
            Filter::map("ids.bloom", Some(&secret))?,
            Filter::map_unverified("ids.bloom", Some(&secret))?,
        ]
    };
    sendable(&mapped);
    println!("{:?}", mapped.map(|mapped| mapped.contains(99_999)));

    println!("{:?}", Filter::load("missing.bloom", None).err());
    println!("{:?}", filter.save("missing/ids.bloom"));
    let early = io::Error::from(io::ErrorKind::UnexpectedEof);
    println!("{:?}", Error::from(early));
    Ok(())
}
