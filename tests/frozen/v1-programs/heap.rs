//! The public items that the feature `alloc` adds.

use bloomwire::{Concurrent, Error, Filter, Guard, Hasher, Heap, HeapAtomic, Kind, plan};

fn main() -> Result<(), Error> {
    let mut filter: Filter<Heap> = Filter::new(1000, 0.01)?;
    filter.insert(String::from("ada"))?;
    filter.insert(Vec::from(*b"bob"))?;
    filter.insert_batch(&vec![String::from("eve")])?;
    filter.insert_batch(&Vec::from_iter(0..500u64))?;
    filter.set_metadata(String::from("list 7").as_bytes())?;
    let file: Vec<u8> = filter.to_bytes()?;
    println!("{} {:02x?}", file.len(), &file[..64]);
    assert_eq!(Filter::from_bytes(&file, None)?, filter.clone());
    assert_eq!(Filter::view(&file, None)?.to_heap()?, filter);
    println!("{:?}", filter.set_metadata(&[0; 65_536]));
    let guard: Guard = Guard::new(filter);
    assert!(guard.clone().filter().contains(&String::from("eve")));
    drop(Heap::default().clone());

    let mut growing = Filter::create(plan(Kind::Scalable, 100, 0.01)?, Hasher::default())?;
    growing.insert_batch(&Vec::from_iter(0..5000))?;
    println!("{} {}", growing.layers(), growing.file_len());

    let mut counting = Filter::create(plan(Kind::Counting, 100, 0.01)?, Hasher::default())?;
    counting.insert("ada")?;
    let classic: Filter = counting.to_classic()?;
    println!("{} {}", classic.geometry().kind(), classic.contains("ada"));

    let first: Concurrent<HeapAtomic> = Concurrent::new(1000, 0.01)?;
    let second: Concurrent = Concurrent::create(*first.geometry(), *first.hasher())?;
    first.insert("ada")?;
    second.union(&first.snapshot()?)?;
    println!("{} {}", second.contains("ada"), second.contains("bob"));
    Ok(())
}
