//! The power fails at every operation of an update, and again during the recovery.

use crate::*;

/// Checks that a start finds `old` or `new`, and says whether it is `new`.
fn is_new(chip: &mut Chip, old: Option<&[u8]>, new: &[u8]) -> bool {
    let (list, fell_back) = found(chip);
    assert!(
        list.as_deref() == old || list.as_deref() == Some(new),
        "{:?}",
        chip.model
    );
    assert!(!fell_back || chip.model.has_ecc, "{:?}", chip.model);
    list.as_deref() != old
}

#[test]
fn every_start_finds_the_old_list_or_the_new_and_an_update_then_succeeds() {
    for (model, is_patched) in MODELS
        .into_iter()
        .flat_map(|model| [(model, false), (model, true)])
    {
        let mut old = is_patched.then(|| signed(1));
        let mut chip = Chip::new(model, old.as_deref().as_slice());
        chip.verifier = Some(Checksum::default());
        for new in [2, 3, 4].map(signed) {
            let base = old.as_ref().filter(|_| is_patched);
            let sent = base.map_or(new.clone(), |old| diff(old, &new).unwrap());
            let job =
                |chip: &mut Chip| assert!(send(chip, &sent).is_ok() || chip.was_cut(), "{model:?}");
            for (index, mut chip) in cuts(&chip, job).into_iter().enumerate() {
                if is_new(&mut chip, old.as_deref(), &new) {
                    continue;
                }
                let again = if index % 5 == 0 {
                    cuts(&chip, job)
                } else {
                    Vec::new()
                };
                for mut chip in again.into_iter().skip(index % 7).step_by(7).chain([chip]) {
                    if !is_new(&mut chip, old.as_deref(), &new) {
                        job(&mut chip);
                        assert_eq!(found(&mut chip), (Some(new.clone()), false), "{model:?}");
                    }
                }
            }
            job(&mut chip);
            old = Some(new);
        }
    }
}

#[test]
fn a_list_that_was_not_committed_never_answers() {
    let abandon = |chip: &mut Chip| _ = write(&mut start(chip), &[file(9), vec![0; 256]].concat());
    for model in MODELS {
        let histories = [
            Chip::new(model, &[]),
            Chip::new(model, &[&file(1)]),
            chip_with(model, &[&file(1)]),
        ];
        for mut chip in histories {
            abandon(&mut chip);
            // A torn erase may clear any part of a sector, and all of the tail is the worst.
            let mut cleared = chip.clone();
            let spare = ADDRESSES[usize::from(found(&mut chip).0.is_some())];
            cleared.overwrite(spare + 1024, &[model.blank; SLOT as usize - 1024]);
            for mut chip in cuts(&chip, abandon).into_iter().chain([chip, cleared]) {
                if let Some(list) = found(&mut chip).0 {
                    assert_eq!(list, file(1), "{model:?}");
                    decay(&mut chip);
                    assert_eq!(found(&mut chip), (None, true), "{model:?}");
                }
            }
        }
    }
}

#[test]
fn a_fall_back_and_the_highest_serial_outlast_any_update_that_fails() {
    let abandon = |chip: &mut Chip| _ = write(&mut start(chip), &signed(9));
    for (model, decayed) in MODELS
        .into_iter()
        .flat_map(|model| [(model, 1), (model, 2)])
    {
        let mut chip = chip_with(model, &[&signed(1), &signed(5)]);
        (0..decayed).for_each(|_| decay(&mut chip));
        let mut chips = cuts(&chip, abandon);
        abandon(&mut chip);
        chips.push(chip);
        for mut chip in chips {
            for stale in [signed(3), signed(5), file(6)] {
                let stale_list = (decayed == 1).then(|| signed(1));
                assert_eq!(found(&mut chip), (stale_list, true), "{model:?}");
                assert_eq!(
                    send(&mut chip, &stale),
                    Err(Error::StaleSerial),
                    "{model:?}"
                );
            }
            send(&mut chip, &signed(6)).unwrap();
            assert_eq!(found(&mut chip), (Some(signed(6)), false), "{model:?}");
        }
    }
}

#[test]
fn a_slot_that_cannot_be_read_is_reported_and_repaired() {
    let tail = SLOT - 200..SLOT;
    for (slot, part) in [(0, 0..SLOT), (1, 0..SLOT), (1, 100..104), (1, tail)] {
        let mut chip = chip_with(PLAIN, &[&file(1), &file(2)]);
        chip.make_unreadable(ADDRESSES[slot] + part.start..ADDRESSES[slot] + part.end);
        assert_eq!(found(&mut chip), (Some(file(2 - slot as u8)), true));
        send(&mut chip, &file(3)).unwrap();
        assert_eq!(found(&mut chip), (Some(file(3)), false));
    }
    let mut chip = chip_with(PLAIN, &[&file(1)]);
    chip.make_unreadable(0..5 * SLOT);
    let layout = chip.layout();
    let mut slots = Store::new(&mut chip, layout, vec![0; 4]).unwrap();
    assert_eq!(slots.run(), Err(Error::Io(0)));
    assert_eq!(slots.begin(), Err(Error::SlotBusy));
}
