//! A byte of flags, and then a list of domains or addresses. The same bytes also serve as keys for
//! the library, and as damage to the table of the filter that they build.

#![no_main]

use std::io::Cursor;

use bloomwire::{Error, External, Filter, Hasher, KeyType, Kind, plan};
use bloomwire_cli::input::{Batch, Options, Reader, Role};
use bloomwire_fuzz::seal;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let &[flags, ref bytes @ ..] = input else {
        return;
    };
    let key_type = [KeyType::Domain, KeyType::Ip][usize::from(flags & 1)];
    let hasher = Hasher::default().with_key_type(key_type);
    let mut filter = Filter::create(plan(Kind::Blocked, 50, 0.1).unwrap(), hasher).unwrap();
    let lines = || bytes.split(|&byte| byte == b'\n').take(64);

    // What the reader gives, the library takes.
    let (mut listed, mut has_exceptions) = (Vec::new(), false);
    let options = Options::default().for_hasher(&hasher);
    if let Ok(mut reader) = Reader::new("input", Cursor::new(bytes.to_vec()), &options) {
        let mut batch = Batch::default();
        while listed.len() < 64 && reader.read(&mut batch).unwrap_or(false) {
            batch.len().checked_sub(1).map(|last| batch.cite(last));
            for (key, _) in batch.entries().filter(|it| it.1 == Role::Listed).take(64) {
                filter.insert(key).unwrap();
                listed.push(key.to_vec());
            }
        }
    }
    for line in lines() {
        if filter.insert(line).is_ok() {
            has_exceptions |= line.starts_with(b"@@");
            listed.push(line.to_vec());
        }
    }
    assert!(has_exceptions || listed.iter().all(|key| filter.contains(key)));

    // Whatever the table holds, a file in memory and one behind a callback agree.
    let mut file = filter.to_bytes().unwrap();
    let table = usize::from(u16::from_le_bytes([file[64], file[65]]));
    for pair in bytes.rchunks_exact(2).take(usize::from(flags >> 6)) {
        file[64 + usize::from(pair[0]) % table] = pair[1];
    }
    seal(&mut file);
    let view = Filter::view(&file, None).unwrap();
    let read = |offset: u64, buffer: &mut [u8]| {
        let found = file.get(offset as usize..offset as usize + buffer.len());
        found
            .map(|found| buffer.copy_from_slice(found))
            .ok_or(Error::Truncated)
    };
    let mut external = External::open(read, None).unwrap();
    let mut copy = view.to_heap().unwrap();
    for line in lines() {
        let found = external.contains(line).unwrap_or(true);
        assert!(flags >> 6 > 0 || view.contains(line) == found);
        let _ = (view.contains(line), copy.insert(line));
    }
    let _ = (copy.set_metadata(b"own"), copy.union(&view));
});
