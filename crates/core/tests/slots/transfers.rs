//! Pieces that come in any order, are lost or repeated, and outlast a reset.

use bloomwire::slots::{Offer, Progress, Transfer};

use crate::*;

fn offer(model: Model, bytes: &[u8]) -> Offer {
    Offer {
        id: crc32fast::hash(&bytes[1..]),
        len: bytes.len() as u32,
        piece_bytes: 48u32.next_multiple_of(model.write),
        is_patch: bytes.starts_with(b"BLMP"),
    }
}

/// Starts the device, and sends it what it says is missing, shuffled and with repeats, until it has
/// committed or `most` pieces are stored. It gives the number of pieces that were asked for.
fn deliver(chip: &mut Chip, offer: Offer, bytes: &[u8], most: usize) -> Result<usize, Error> {
    let (mut slots, mut random, mut asked) = (start(chip), fastrand::Rng::with_seed(3), 0);
    let pieces: Vec<_> = (0..)
        .zip(bytes.chunks(offer.piece_bytes as usize))
        .collect();
    let mut transfer = Transfer::begin(&mut slots, offer)?;
    for _ in 0..1000 {
        let (erases, read) = (slots.board().erases, slots.board().bytes_read);
        let progress = transfer.step(&mut slots)?;
        assert!(slots.board().erases <= erases + 1 && slots.board().bytes_read <= read + 2200);
        match progress {
            Progress::Working => continue,
            Progress::Committed => return Ok(asked),
            Progress::Missing(first) => assert_eq!(transfer.has(&mut slots, first), Ok(false)),
        }
        let mut missing = pieces.clone();
        missing.retain(|piece| transfer.has(&mut slots, piece.0) == Ok(false));
        random.shuffle(&mut missing);
        for (index, piece) in missing {
            if asked == most {
                return Ok(asked);
            }
            for _ in 0..2 {
                let erases = slots.board().erases;
                match transfer.put(&mut slots, index, piece) {
                    Err(Error::SlotBusy) => {}
                    outcome => outcome?,
                }
                assert!(slots.board().erases <= erases + 1);
            }
            asked += usize::from(transfer.has(&mut slots, index) == Ok(true));
        }
    }
    assert!(chip.was_cut(), "the transfer never ends");
    Err(Error::Io(0))
}

fn deliver_all(chip: &mut Chip, bytes: &[u8]) -> Result<usize, Error> {
    deliver(chip, offer(chip.model, bytes), bytes, usize::MAX)
}

#[test]
fn after_a_reset_only_the_missing_pieces_are_asked_for() {
    let (old, new) = (signed(1), signed(20));
    for model in MODELS {
        for (bytes, factory) in [
            (new.clone(), &[][..]),
            (diff(&old, &new).unwrap(), &[&old[..]]),
        ] {
            let (mut chip, offer) = (Chip::new(model, factory), offer(model, &bytes));
            let pieces = offer.len.div_ceil(offer.piece_bytes) as usize;
            for _ in 1..pieces {
                assert_eq!(deliver(&mut chip, offer, &bytes, 1), Ok(1), "{model:?}");
                assert_eq!(found(&mut chip).0.as_deref(), factory.first().copied());
            }
            assert_eq!(deliver_all(&mut chip, &bytes), Ok(1), "{model:?}");
            assert_eq!(found(&mut chip), (Some(new.clone()), false));
        }
    }
}

#[test]
fn a_power_cut_costs_at_most_the_pieces_of_the_sectors_that_it_tore() {
    let (old, new) = (signed(1), signed(20));
    for model in MODELS {
        for bytes in [new.clone(), diff(&old, &new).unwrap()] {
            let mut chip = chip_with(model, &[&file(0), &old]);
            chip.verifier = Some(Checksum::default());
            let offer = offer(model, &bytes);
            let pieces = offer.len.div_ceil(offer.piece_bytes) as usize;
            deliver(&mut chip, offer, &bytes, pieces - 1).unwrap();
            let job =
                |chip: &mut Chip| assert!(deliver_all(chip, &bytes).is_ok() || chip.was_cut());
            for mut chip in cuts(&chip, job) {
                if found(&mut chip).0 == Some(old.clone()) {
                    let asked = deliver_all(&mut chip, &bytes).unwrap();
                    assert!(
                        asked as u32 <= 2 * (model.sector / offer.piece_bytes + 1),
                        "{model:?}: {asked}"
                    );
                }
                assert_eq!(found(&mut chip).0, Some(new.clone()), "{model:?}");
            }
        }
    }
}

#[test]
fn a_transfer_ends_well_wherever_the_power_fails_twice() {
    let (old, new) = (signed(1), signed(20));
    for model in MODELS {
        for bytes in [new.clone(), diff(&old, &new).unwrap()] {
            let job = |chip: &mut Chip| _ = deliver_all(chip, &bytes);
            for (index, chip) in cuts(&chip_with(model, &[&file(0), &old]), job)
                .iter()
                .enumerate()
            {
                let mut chip = chip.clone();
                chip.power(Some((index as u32 % 11, TEARS[index % 5])));
                job(&mut chip);
                if found(&mut chip).0 == Some(old.clone()) {
                    deliver_all(&mut chip, &bytes).unwrap();
                }
                assert_eq!(found(&mut chip).0, Some(new.clone()), "{model:?}");
            }
        }
    }
}

#[test]
fn junk_under_a_real_offer_s_name_costs_one_transfer() {
    let (old, new) = (signed(1), signed(2));
    let (offer, mut chip) = (offer(PLAIN, &new), chip_with(PLAIN, &[&old]));
    let mut slots = start(&mut chip);
    for (first, outcome) in [
        (&[7; 48][..], Err(Error::NotAFilter)),
        (&new[..48], Ok(Progress::Committed)),
    ] {
        let mut transfer = Transfer::begin(&mut slots, offer).unwrap();
        assert_eq!(transfer.put(&mut slots, 0, first), Err(Error::SlotBusy));
        let end = loop {
            match transfer.step(&mut slots) {
                Ok(Progress::Working) => {}
                Ok(Progress::Missing(0)) => transfer.put(&mut slots, 0, first).unwrap(),
                Ok(Progress::Missing(index)) => {
                    assert_eq!(newest(&mut slots), Some(old.clone()));
                    let piece = new.chunks(48).nth(index as usize).unwrap();
                    assert_eq!(
                        transfer.put(&mut slots, index, &piece[1..]),
                        Err(Error::InvalidPiece)
                    );
                    assert_eq!(
                        transfer.put(&mut slots, 99, piece),
                        Err(Error::InvalidPiece)
                    );
                    transfer.put(&mut slots, index, piece).unwrap();
                }
                end => break end,
            }
        };
        assert_eq!((end, transfer.step(&mut slots)), (outcome, outcome));
    }
}

#[test]
fn a_refused_transfer_is_not_resumed_after_a_reset() {
    for model in MODELS {
        let (mut chip, genuine) = (chip_with(model, &[&signed(2)]), offer(model, &signed(3)));
        assert_eq!(
            deliver(&mut chip, genuine, &signed(1), 99),
            Err(Error::StaleSerial)
        );
        assert!(deliver(&mut chip, genuine, &signed(3), 99).is_ok());
        assert_eq!(found(&mut chip), (Some(signed(3)), false));
    }
}

#[test]
fn offers_that_cannot_work_are_refused() {
    let mut chip = chip_with(PLAIN, &[&file(1)]);
    let sound = offer(PLAIN, &file(2));
    for (len, piece_bytes, error) in [
        (0, 48, Error::InvalidPiece),
        (500, 0, Error::InvalidPiece),
        (500, 49, Error::InvalidPiece),
        (SLOT - 200, 48, Error::BufferTooSmall),
        (u32::MAX, 4, Error::BufferTooSmall),
    ] {
        let offer = Offer {
            len,
            piece_bytes,
            ..sound
        };
        assert_eq!(
            Transfer::begin(&mut start(&mut chip), offer).err(),
            Some(error)
        );
    }
    let large = Filter::new(2300, 0.01).unwrap().to_bytes().unwrap();
    let patch = diff(&file(1), &file(2)).unwrap();
    for (bytes, error) in [
        (diff(&file(0), &file(2)).unwrap(), Error::WrongBase),
        (diff(&file(1), &large).unwrap(), Error::BufferTooSmall),
        (patch[..patch.len() - 1].to_vec(), Error::DamagedPatch),
    ] {
        assert_eq!(deliver_all(&mut chip, &bytes), Err(error));
        assert_eq!(found(&mut chip), (Some(file(1)), false));
    }
}

#[test]
fn a_byte_that_decays_before_a_reset_costs_at_most_one_transfer() {
    let (old, new) = (signed(1), signed(20));
    for model in MODELS {
        let (mut begun, offer) = (chip_with(model, &[&old]), offer(model, &new));
        let before = begun.bytes.clone();
        let pieces = offer.len.div_ceil(offer.piece_bytes) as usize;
        deliver(&mut begun, offer, &new, pieces - 1).unwrap();
        let spare = ADDRESSES.into_iter().map(|address| address as usize);
        let live = start(&mut begun).newest().unwrap().address as usize;
        let spare = spare.filter(|&address| address != live);
        let written = spare.flat_map(|address| address..address + SLOT as usize);
        for address in written
            .filter(|&at| begun.bytes[at] != before[at])
            .step_by(3)
        {
            let mut chip = begun.clone();
            chip.bytes[address] ^= 0x10;
            let outcome = deliver_all(&mut chip, &new).or_else(|_| deliver_all(&mut chip, &new));
            assert!(outcome.is_ok(), "{model:?} at {address}: {outcome:?}");
            assert_eq!(found(&mut chip), (Some(new.clone()), false));
        }
    }
}

#[test]
fn a_piece_that_contradicts_its_receipt_starts_the_transfer_again() {
    let (old, new, other) = (signed(1), signed(20), signed(21));
    let (mut chip, offer) = (chip_with(PLAIN, &[&old]), offer(PLAIN, &new));
    let pieces = offer.len.div_ceil(offer.piece_bytes) as usize;
    deliver(&mut chip, offer, &new, pieces - 1).unwrap();
    let live = start(&mut chip).newest().unwrap().address;
    let spare = ADDRESSES[usize::from(live == ADDRESSES[0])];
    // Only the receipts are left, and the sender has another file under the same name.
    chip.overwrite(spare, &vec![0; new.len()]);
    assert_eq!(deliver(&mut chip, offer, &other, 99), Ok(pieces));
    assert_eq!(found(&mut chip), (Some(other), false));
}

#[test]
fn no_step_reads_all_the_pieces_of_a_long_transfer() {
    let long = Filter::new(1900, 0.01).unwrap().to_bytes().unwrap();
    let (mut chip, offer) = (Chip::new(PLAIN, &[]), offer(PLAIN, &long));
    let mut slots = start(&mut chip);
    let mut transfer = Transfer::begin(&mut slots, offer).unwrap();
    while transfer.step(&mut slots) == Ok(Progress::Working) {}
    for (index, piece) in (0..).zip(long.chunks(offer.piece_bytes as usize)) {
        transfer.put(&mut slots, index, piece).unwrap();
    }
    assert_eq!(deliver_all(&mut chip, &long), Ok(0));
}
