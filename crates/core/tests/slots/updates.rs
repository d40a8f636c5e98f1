//! Updates that come in order, with the power on.

use bloomwire::slots::{Layout, crc};
use bloomwire::{Hasher, Kind, plan};

use crate::*;

#[test]
fn a_bad_file_never_displaces_a_good_one() {
    let mut damaged = file(3);
    damaged[300] ^= 1;
    let hasher = Hasher::default().with_secret(&[7; 16]).unwrap();
    let secret = Filter::create(plan(Kind::Blocked, 100, 0.01).unwrap(), hasher).unwrap();
    let large = Filter::new(4000, 0.01).unwrap().to_bytes().unwrap();
    for (bytes, error) in [
        (Vec::new(), Error::Truncated),
        (file(3)[..40].to_vec(), Error::Truncated),
        (file(3)[..400].to_vec(), Error::Truncated),
        (vec![b'x'; 200], Error::NotAFilter),
        (damaged, Error::PayloadChecksum),
        (secret.to_bytes().unwrap(), Error::SecretRequired),
        (large, Error::BufferTooSmall),
    ] {
        for files in [&[][..], &[&file(1)[..]], &[&file(1), &file(2)]] {
            let (mut chip, good) = (
                chip_with(PLAIN, files),
                files.last().map(|file| file.to_vec()),
            );
            let mut slots = start(&mut chip);
            assert_eq!(
                write(&mut slots, &bytes).and_then(|()| slots.commit()),
                Err(error)
            );
            assert_eq!(slots.commit(), Err(error));
            assert_eq!(newest(&mut slots), good);
            assert_eq!(found(&mut chip), (good, false));
        }
    }
}

#[test]
fn a_patch_for_another_list_erases_nothing() {
    let (patch, mut chip) = (diff(&file(1), &file(2)).unwrap(), chip_with(PLAIN, &[]));
    assert_eq!(send(&mut chip, &patch), Err(Error::WrongBase));
    for (version, error) in [(0, Error::WrongBase), (2, Error::AlreadyApplied)] {
        send(&mut chip, &file(version)).unwrap();
        let erases = chip.erases;
        assert_eq!(send(&mut chip, &patch), Err(error));
        assert_eq!(chip.erases, erases);
    }
}

#[test]
fn the_decay_of_any_one_byte_is_reported_or_harmless() {
    let chip = chip_with(PLAIN, &[&file(1), &file(2)]);
    for offset in 0..SLOT as usize {
        let mut chip = chip.clone();
        chip.bytes[ADDRESSES[1] as usize + offset] ^= 0x10;
        let is_lost = offset < file(2).len();
        assert_eq!(
            found(&mut chip),
            (Some(file(2 - u8::from(is_lost))), is_lost)
        );
    }
}

#[test]
fn a_filter_is_saved_on_a_used_chip() {
    let mut random = fastrand::Rng::with_seed(1);
    let junk: Vec<_> = (0..SLOT).map(|_| random.u8(..)).collect();
    for (model, junk) in MODELS
        .into_iter()
        .flat_map(|model| [(model, &junk[..]), (model, &[0; SLOT as usize])])
    {
        let mut chip = Chip::new(model, &[junk, junk]);
        assert_eq!(found(&mut chip), (None, false));
        for version in 1..4 {
            let filter = list(version);
            let saved = start(&mut chip).save(|offset, page| filter.write_at(offset, page));
            assert_eq!(
                (saved, found(&mut chip)),
                (Ok(()), (Some(file(version)), false))
            );
        }
    }
}

#[test]
fn a_slot_is_filled_to_its_log_and_no_further() {
    let (mut chip, mut padded) = (chip_with(PLAIN, &[]), file(1));
    assert_eq!(start(&mut chip).capacity(), SLOT - 112);
    padded.resize(SLOT as usize - 112, 0x1a);
    send(&mut chip, &padded).unwrap();
    padded.push(0x1a);
    assert_eq!(send(&mut chip, &padded), Err(Error::BufferTooSmall));
    assert_eq!(found(&mut chip), (Some(file(1)), false));
}

#[test]
fn a_slot_with_no_log_and_a_file_in_its_place_opens_and_is_updated() {
    let mut long = list(1);
    long.set_metadata(&vec![0xff; SLOT as usize - 64 - 64 - long.payload().len()])
        .unwrap();
    let long = long.to_bytes().unwrap();
    let mut chip = Chip::new(PLAIN, &[&file(0), &long]);
    assert!(long.len() as u32 > start(&mut chip).capacity());
    for (address, rank) in ADDRESSES.into_iter().zip([6u32, 7]) {
        chip.overwrite(
            address + SLOT - 16,
            [0, 0, rank, !rank].map(u32::to_le_bytes).as_flattened(),
        );
    }
    write(&mut start(&mut chip), &file(9)).unwrap();
    assert_eq!(found(&mut chip), (Some(long), false));
    send(&mut chip, &file(2)).unwrap();
    assert_eq!(found(&mut chip), (Some(file(2)), false));
}

#[test]
fn the_tail_is_as_the_manual_draws_it() {
    let bytes = chip_with(PLAIN, &[&signed(1), &signed(5)]).bytes;
    let tail = &bytes[(ADDRESSES[1] + SLOT) as usize - 40..][..40];
    let (entry, pairs) = tail.split_at(24);
    assert_eq!(
        hex::encode(&entry[..20]),
        "0500000000000000020000000110000000000000"
    );
    assert_eq!(entry[20..], crc32fast::hash(&entry[..20]).to_le_bytes());
    assert_eq!(hex::encode(pairs), "00000000ffffffff02000000fdffffff");
}

#[test]
fn unsound_layouts_and_small_buffers_are_refused() {
    let mut chip = chip_with(PLAIN, &[]);
    let mut refusal = |addresses, [slot_bytes, sector_bytes, write_bytes]: [u32; 3], buffer| {
        let layout = Layout {
            addresses,
            slot_bytes,
            sector_bytes,
            write_bytes,
        };
        Store::new(&mut chip, layout, vec![0; buffer]).err()
    };
    for (addresses, sizes) in [
        ([0, 0], [256, 256, 4]),
        ([0, 256], [512, 256, 4]),
        ([0, 512], [0, 256, 4]),
        ([0, 512], [300, 256, 4]),
        ([4, 512], [256, 256, 4]),
        ([0, 512], [256, 0, 4]),
        ([0, 512], [256, 256, 0]),
        ([0, 512], [256, 256, 3]),
        ([0, 512], [176, 1, 1]),
        ([0, u32::MAX - 175], [177, 1, 1]),
    ] {
        assert_eq!(
            refusal(addresses, sizes, 4),
            Some(Error::InvalidFlash),
            "{sizes:?}"
        );
    }
    assert_eq!(refusal([0, u32::MAX - 176], [177, 1, 1], 1), None);
    assert_eq!(
        refusal([0, 256], [256, 256, 4], 3),
        Some(Error::BufferTooSmall)
    );
}

#[test]
fn without_steps_an_update_erases_only_the_sectors_that_it_writes() {
    for (len, erases) in [(768, 4), (769, 5), (SLOT as usize - 112, 12)] {
        let (mut chip, mut padded) = (Chip::new(PLAIN, &[&file(0)]), file(1));
        padded.resize(len, 0);
        send(&mut chip, &padded).unwrap();
        assert_eq!(chip.erases, erases);
    }
}

#[test]
fn with_steps_no_call_erases_twice_or_reads_much() {
    fn steps(slots: &mut Slots<'_>) {
        let cost = |slots: &mut Slots<'_>| (slots.board().erases, slots.board().bytes_read);
        loop {
            let (before, more, after) = (cost(slots), slots.step().unwrap(), cost(slots));
            assert!(after.0 <= before.0 + 1 && after.1 <= before.1 + 1024);
            if !more {
                return;
            }
        }
    }
    let large = Filter::new(1000, 0.01).unwrap().to_bytes().unwrap();
    for model in MODELS {
        let mut chip = Chip::new(model, &[]);
        for bytes in [large.clone(), diff(&large, &file(1)).unwrap()] {
            let layout = chip.layout();
            let mut slots = Store::new(&mut chip, layout, vec![0; 256]).unwrap();
            steps(&mut slots);
            slots.begin().unwrap();
            steps(&mut slots);
            let (erases, mut patcher) = (slots.board().erases, Patcher::new());
            if bytes == large {
                slots.write(&bytes).unwrap();
            } else {
                patcher.feed(&bytes, &mut slots).unwrap();
                patcher.finish(&mut slots).unwrap();
            }
            slots.finish().unwrap();
            steps(&mut slots);
            assert_eq!(slots.board().erases, erases);
        }
        assert_eq!(found(&mut chip), (Some(file(1)), false));
    }
}

#[test]
fn the_crc_is_zlib_s() {
    let bytes = file(1);
    assert_eq!(
        crc(crc(0, &bytes[..7]), &bytes[7..]),
        crc32fast::hash(&bytes)
    );
}
