//! Serials, signatures and key rules.

use bloomwire::{Field, Hasher, KeyType, Kind, Stamped, Unicode, plan};

use crate::*;

fn forged(version: u8) -> Vec<u8> {
    let (genuine, list) = (signed(version), list(version + 1));
    let signature = Stamped::read(&genuine).unwrap().stamp().signature.unwrap();
    let forged = list.stamped(version.into()).with_signature(&signature);
    forged.to_bytes().unwrap()
}

fn guarded(mut chip: Chip) -> Chip {
    chip.verifier = Some(Checksum::default());
    chip
}

#[test]
fn a_forged_unsigned_or_replayed_list_costs_nothing() {
    let unsigned = list(9).stamped(9).to_bytes().unwrap();
    for (bytes, error) in [
        (forged(200), Error::BadSignature),
        (diff(&signed(2), &file(9)).unwrap(), Error::Unsigned),
        (unsigned, Error::Unsigned),
        (signed(0), Error::StaleSerial),
        (signed(1), Error::StaleSerial),
        (signed(2), Error::StaleSerial),
    ] {
        for chip in [
            Chip::new(PLAIN, &[&signed(2)]),
            chip_with(PLAIN, &[&signed(1), &signed(2)]),
        ] {
            let mut chip = guarded(chip);
            assert_eq!(send(&mut chip, &bytes), Err(error));
            assert_eq!(found(&mut chip), (Some(signed(2)), false));
            assert_eq!(start(&mut chip).highest_serial(), 2);
            send(&mut chip, &signed(3)).unwrap();
        }
    }
}

#[test]
fn no_list_answers_that_the_verifier_has_not_passed() {
    for (bad, error) in [(forged(1), Error::BadSignature), (file(1), Error::Unsigned)] {
        let mut factory = guarded(Chip::new(PLAIN, &[&bad]));
        assert_eq!(start(&mut factory).newest(), Err(error));
        let mut fallen = guarded(chip_with(PLAIN, &[&bad, &signed(2)]));
        decay(&mut fallen);
        assert_eq!(found(&mut fallen), (None, true));
    }
    let mut swapped = guarded(chip_with(PLAIN, &[&signed(1), &signed(2)]));
    swapped.overwrite(ADDRESSES[1], &forged(2));
    assert_eq!(found(&mut swapped), (Some(signed(1)), true));
    swapped.overwrite(ADDRESSES[1], &signed(1));
    assert_eq!(found(&mut swapped), (Some(signed(1)), true));
}

#[test]
fn a_file_cannot_reach_the_log_to_plant_an_entry() {
    let planted =
        chip_with(PLAIN, &[&signed(200)]).bytes[SLOT as usize..][..SLOT as usize - 16].to_vec();
    let mut chip = chip_with(PLAIN, &[&signed(1)]);
    assert_eq!(send(&mut chip, &planted), Err(Error::BufferTooSmall));
    assert_eq!(found(&mut chip), (Some(signed(1)), false));
    assert_eq!(start(&mut chip).highest_serial(), 1);
}

#[test]
fn a_change_of_key_type_or_key_rules_is_refused_unless_it_is_allowed() {
    let under = |hasher| {
        let filter = Filter::create(plan(Kind::Blocked, 300, 0.01).unwrap(), hasher);
        filter.unwrap().to_bytes().unwrap()
    };
    let (text, refusal) = (Hasher::default(), Err(Error::Mismatch(Field::KeyRules)));
    let int = text.with_key_type(KeyType::Int);
    let hashers = [
        text,
        int,
        text.with_key_type(KeyType::Hex),
        text.with_ignore_case(true),
        text.with_unicode(Unicode::Nfc),
        text.with_prefix(4),
        text.with_key_length(4),
    ];
    for (old, new) in hashers
        .iter()
        .flat_map(|&old| hashers.map(|new| (old, new)))
    {
        let (old, new) = (under(old), under(new.with_seed(1)));
        let mut lost = chip_with(PLAIN, &[&old]);
        decay(&mut lost);
        for mut chip in [Chip::new(PLAIN, &[&old]), chip_with(PLAIN, &[&old]), lost] {
            let expected = if old[7..16] == new[7..16] {
                Ok(())
            } else {
                refusal
            };
            assert_eq!(send(&mut chip, &new), expected);
            let mut slots = start(&mut chip);
            slots.allow_new_rules();
            write(&mut slots, &new)
                .and_then(|()| slots.commit())
                .unwrap();
            assert_eq!(
                write(&mut slots, &old).and_then(|()| slots.commit()),
                expected
            );
        }
    }
    // Neither of the first two changes loses a key.
    let mut chip = chip_with(
        PLAIN,
        &[
            &under(int.with_verbatim(true)),
            &under(int.with_key_length(8)),
            &under(int),
        ],
    );
    assert_eq!(send(&mut chip, &under(int.with_verbatim(true))), refusal);
}

#[test]
fn after_a_fall_back_the_rules_are_still_those_of_the_lost_list() {
    let caseless = Hasher::default().with_ignore_case(true);
    let newer = Filter::create(plan(Kind::Blocked, 300, 0.01).unwrap(), caseless);
    let (older, newer) = (file(1), newer.unwrap().to_bytes().unwrap());
    let mut chip = chip_with(PLAIN, &[&older]);
    let mut slots = start(&mut chip);
    slots.allow_new_rules();
    write(&mut slots, &newer).unwrap();
    slots.commit().unwrap();
    decay(&mut chip);
    assert_eq!(found(&mut chip), (Some(older), true));
    let refusal = Err(Error::Mismatch(Field::KeyRules));
    assert_eq!(send(&mut chip, &file(2)), refusal);
    assert_eq!(send(&mut chip, &newer), Ok(()));
}
