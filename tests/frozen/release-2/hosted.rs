//! The public items that the second release adds with the features `std` and `unicode`.

use bloomwire::{Builder, Filter, Hasher, MappedMut, Result, Typed, Unicode, hash::SipHash13, kinds::Blocked};

fn main() -> Result<()> {
    let mut builder = Builder::new(0.01, Hasher::default())?;
    builder.spill_to(".", 4096)?;
    builder.insert_batch(&Vec::from_iter(0..5000))?;
    println!("{:02x?}", &builder.build()?.to_bytes()?[56..64]);

    Filter::new(1000, 0.01)?.save("huge.bloom")?;
    // SAFETY: no other program has the file.
    let mut mapped = unsafe { MappedMut::open("huge.bloom", None)? };
    mapped.insert_batch(&["ada", "bob"])?;
    println!("{:?} {} {} {}", mapped.insert("eve"), mapped.contains("ada"), mapped.geometry().kind(), mapped.hasher().hash());
    mapped.commit()?;
    drop(mapped);
    // SAFETY: as above.
    println!("{:?}", unsafe { MappedMut::mend("huge.bloom") });
    println!("{}", Typed::<Blocked, SipHash13>::load("huge.bloom", None)?.contains("eve"));

    let nfc = Hasher::default().with_unicode(Unicode::Nfc);
    println!("{} {:?}", nfc.digest("é")? == nfc.digest_parts(["e", "\u{301}"])?, nfc.digest([0xff]));
    Ok(())
}
