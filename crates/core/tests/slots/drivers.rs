//! `Slots` over `embedded-storage` and `embedded-storage-async`.

use std::pin::pin;
use std::sync::Mutex;
use std::task::{Context, Poll, Waker};

use bloomwire::hash::SipHash13;
use bloomwire::kinds::Blocked;
use bloomwire::slots::{self, Board, Offer, Progress, asynch};
use bloomwire::{Ability, Builder, Hasher, Kind, plan};
use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use embedded_storage_async::nor_flash as later;

use crate::*;

/// It reads only whole units of 24 bytes.
struct Driver(Chip);

fn done(succeeded: bool) -> Result<(), NorFlashErrorKind> {
    succeeded.then_some(()).ok_or(NorFlashErrorKind::Other)
}

impl ErrorType for Driver {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Driver {
    const READ_SIZE: usize = 24;

    fn read(&mut self, address: u32, buffer: &mut [u8]) -> Result<(), Self::Error> {
        assert!(address.is_multiple_of(24) && buffer.len().is_multiple_of(24));
        done((&mut self.0).read(address, buffer))
    }

    fn capacity(&self) -> usize {
        self.0.bytes.len()
    }
}

impl NorFlash for Driver {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = 256;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        assert_eq!(to - from, 256);
        done((&mut self.0).erase(from))
    }

    fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        done((&mut self.0).program(address, bytes))
    }
}

/// Is not ready the first time that it is asked.
async fn busy() {
    let mut is_ready = false;
    std::future::poll_fn(|_| {
        if std::mem::replace(&mut is_ready, true) {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    })
    .await;
}

impl later::ReadNorFlash for Driver {
    const READ_SIZE: usize = 24;

    async fn read(&mut self, address: u32, buffer: &mut [u8]) -> Result<(), Self::Error> {
        busy().await;
        ReadNorFlash::read(self, address, buffer)
    }

    fn capacity(&self) -> usize {
        self.0.bytes.len()
    }
}

impl later::NorFlash for Driver {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = 256;

    async fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        busy().await;
        NorFlash::erase(self, from, to)
    }

    async fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        busy().await;
        NorFlash::write(self, address, bytes)
    }
}

fn block_on<T>(future: impl Future<Output = T>) -> T {
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(value) = future
            .as_mut()
            .poll(&mut Context::from_waker(Waker::noop()))
        {
            return value;
        }
    }
}

type Door = slots::Slots<Driver, [u8; 64], Checksum, Blocked, SipHash13>;
static DOOR: Mutex<Option<Door>> = Mutex::new(None);

fn open_door(flash: Driver, verifier: Checksum) -> Result<Door, Error> {
    let mut door = Door::with(flash, ADDRESSES, SLOT, [0; 64], None, Some(verifier))?;
    door.run()?; // or `while door.step()? {}`, to do other work between the steps
    Ok(door)
}

async fn renew(
    slots: &mut asynch::Slots<Driver, [u8; 64]>,
    offer: Offer,
    mut fetch: impl AsyncFnMut(u32) -> Vec<u8>,
) -> Result<(), Error> {
    let mut transfer = asynch::Transfer::begin(slots, offer)?;
    loop {
        match transfer.step(slots).await? {
            Progress::Working => {}
            Progress::Missing(index) => transfer.put(slots, index, &fetch(index).await).await?,
            Progress::Committed => return Ok(()),
        }
    }
}

#[test]
fn typed_slots_live_in_a_static_and_answer_during_an_update() {
    let flash = Driver(Chip::new(PLAIN, &[&signed(1)]));
    let mut door = DOOR.lock().unwrap();
    let door = door.insert(open_door(flash, Checksum::default()).unwrap());
    door.begin().unwrap();
    for (key, piece) in (0..200).zip(signed(2).chunks(7)) {
        door.write(piece).unwrap();
        assert_eq!(door.contains(key), Ok(true));
    }
    door.commit().unwrap();
    assert!((0..400).all(|key| door.contains(key) == Ok(list(2).contains(key))));

    door.set_crc(|_, _| 0);
    door.begin().and_then(|()| door.write(&signed(3))).unwrap();
    assert_eq!(door.commit(), Err(Error::PayloadChecksum));
}

#[test]
fn async_slots_take_and_answer_from_every_kind() {
    let mut slots =
        asynch::Slots::new(Driver(Chip::new(PLAIN, &[])), ADDRESSES, SLOT, [0; 64]).unwrap();
    assert_eq!(block_on(slots.contains(1)), Err(Error::SlotBusy));
    block_on(slots.run()).unwrap();
    assert_eq!(block_on(slots.contains(1)), Err(Error::NotAFilter));
    let mut old: Option<Vec<u8>> = None;
    for &kind in Kind::ALL {
        let filter = if kind.supports(Ability::Insert) {
            let mut filter =
                Filter::create(plan(kind, 60, 0.01).unwrap(), Hasher::default()).unwrap();
            if kind == Kind::Timed {
                filter.start_clock(10, 0).unwrap();
            }
            (0..50).for_each(|key| assert!(filter.insert(key).is_ok()));
            filter
        } else {
            let mut builder = Builder::new(0.01, Hasher::default()).unwrap();
            (0..50).for_each(|key| builder.insert(key).unwrap());
            builder.build().unwrap()
        };
        let new = filter.to_bytes().unwrap();
        let bytes = old
            .as_ref()
            .map_or(new.clone(), |old| diff(old, &new).unwrap());
        let offer = Offer {
            id: kind as u32,
            len: bytes.len() as u32,
            piece_bytes: 48,
            is_patch: old.is_some(),
        };
        let fetch = async |index| bytes.chunks(48).nth(index as usize).unwrap().to_vec();
        block_on(renew(&mut slots, offer, fetch)).unwrap();
        assert!(
            (0..200).all(|key| block_on(slots.contains(key)) == Ok(filter.contains(key))),
            "{kind}"
        );
        old = Some(new);
    }
    assert_eq!(found(&mut slots.into_flash().0), (old, false));
}

#[test]
fn async_slots_open_a_list_whose_table_is_too_long_to_read_at_once() {
    let mut builder = Builder::new(0.25, Hasher::default()).unwrap();
    (0..200_000).for_each(|key| builder.insert(key).unwrap());
    let (file, mut chip) = (
        builder.build().unwrap().to_bytes().unwrap(),
        Chip::new(PLAIN, &[]),
    );
    chip.grow(40 * SLOT);
    chip.overwrite(0, &file);
    let mut slots = asynch::Slots::new(Driver(chip), [0, 20 * SLOT], 20 * SLOT, [0; 64]).unwrap();
    block_on(slots.run()).unwrap();
    assert!(
        (0..200_000)
            .step_by(997)
            .all(|key| block_on(slots.contains(key)) == Ok(true))
    );
}

#[test]
fn slots_must_lie_on_the_chip() {
    let slots = slots::Slots::new(Driver(Chip::new(PLAIN, &[])), [0, 5 * SLOT], SLOT, [0; 64]);
    assert_eq!(slots.err(), Some(Error::InvalidFlash));
}
