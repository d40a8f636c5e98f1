//! The public items that the second release adds with the feature `alloc`.

use bloomwire::{Builder, Filter, Hasher, Heap, Result, Typed, diff, hash::Mix64, kinds::Blocked, patch};
use std::borrow::Cow;

fn main() -> Result<()> {
    let mut builder = Builder::new(0.01, Hasher::default().with_seed(7))?;
    builder.set_threads(1);
    builder.insert(Cow::from("ada"))?;
    builder.insert_batch(&[Box::<str>::from("bob")])?;
    builder.exclude("eve")?;
    builder.exclude_batch(&[1, 2, 3])?;
    println!("{:?}", builder.exclude("ada"));
    assert_eq!(builder.conflict(), Some(builder.hasher().digest("ada")?));
    let mut exact: Filter = builder.build()?;
    println!("{} {} {:?} {:02x?}", exact.is_exact(), exact.contains("bob"), exact.insert("eve"), &exact.to_bytes()?[56..64]);

    type Ids = Typed<Blocked, Mix64>;
    let (old, new): (Filter<Heap, Blocked, Mix64>, _) = (Ids::new(100, 0.01)?, Ids::from_keys(0..100, 0.01)?);
    let (geometry, hasher) = (*old.geometry(), *old.hasher());
    assert!(Ids::create(geometry, hasher)? == old && Ids::in_storage(geometry, hasher, Heap::default())? == old);
    assert!(Filter::in_storage(geometry, hasher, Heap::default())? == old.clone().into_dynamic());
    let (old_file, new_file) = (old.to_bytes()?, new.to_bytes()?);
    assert!(Ids::from_bytes(&patch(&old_file, &diff(&old_file, &new_file)?)?, None)? == new);
    println!("{:02x?} {}", &new_file[56..64], Filter::from_keys(["ada"], 1e-6)?.contains("ada"));
    Ok(())
}
