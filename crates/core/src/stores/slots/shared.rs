//! The slots as Rust sees them: shared by the lists that read them and one update.

use core::cell::{Cell, RefCell};
use core::fmt;

use embedded_storage::nor_flash::NorFlash;

use super::nor::Nor;
use super::store::{Store, Stored};
use crate::base::error::{Error, Result};
use crate::format::patch::PatchFiles;

/// Two slots in NOR flash. Whenever the power fails, the next start finds the whole old list or the
/// whole new one.
///
/// ```
/// use bloomwire::slots::Slots;
/// use bloomwire::{Error, External};
/// use embedded_storage::nor_flash::NorFlash;
///
/// fn renew(flash: impl NorFlash, download: &[&[u8]]) -> Result<bool, Error> {
///     let slots = Slots::open(flash, [0x1_0000, 0x2_0000], 0x1_0000)?;
///     let old = slots.newest().ok_or(Error::NotAFilter)?;
///     let mut list = External::open(old.into_reader(), None)?;
///
///     let mut buffer = [0; 256];
///     let mut update = slots.update(&mut buffer)?;
///     for piece in download {
///         update.write(piece)?;
///         list.contains("badge-7")?; // the old list answers meanwhile
///     }
///     list = update.commit(|new| External::open(new.into_reader(), None))?;
///     list.contains("badge-7")
/// }
/// ```
pub struct Slots<F> {
    inner: RefCell<Inner<F>>,
    first_address: u32,
    /// How many [`Slot`]s and [`Update`]s use each slot.
    users: [Cell<u32>; 2],
}

struct Inner<F> {
    flash: Nor<F>,
    store: Store,
}

/// Keeps a slot from being erased.
struct Lease<'a, F> {
    slots: &'a Slots<F>,
    users: &'a Cell<u32>,
}

impl<F> Drop for Lease<'_, F> {
    fn drop(&mut self) {
        self.users.update(|users| users - 1);
    }
}

impl<F: NorFlash> Slots<F> {
    /// Finds the newest whole file in two slots, each of whole sectors. It writes nothing.
    ///
    /// Slots with no file are no error. A failed read is one.
    pub fn open(flash: F, addresses: [u32; 2], slot_bytes: u32) -> Result<Self> {
        let mut flash = Nor(flash);
        let layout = flash.layout(addresses, slot_bytes);
        let store = Store::open(&mut flash, layout.ok_or(Error::InvalidFlash)?)?;
        Ok(Self {
            inner: RefCell::new(Inner { flash, store }),
            first_address: addresses[0],
            users: Default::default(),
        })
    }

    /// The newest whole file, if there is one. Its slot is not erased while the result lives.
    pub fn newest(&self) -> Option<Slot<'_, F>> {
        let file = self.inner.try_borrow().ok()?.store.newest()?;
        Some(self.slot(file))
    }

    /// Whether the file that was committed last has since been damaged. Then [`newest`] is an older
    /// list, or none, and the keys added since are missing. A power cut alone never causes this.
    ///
    /// [`newest`]: Self::newest
    pub fn fell_back(&self) -> bool {
        self.with(|_, store| Ok(store.fell_back())) != Ok(false)
    }

    /// Starts to write the spare slot, which is erased as the bytes come.
    ///
    /// `buffer` holds at least the chip's `WRITE_SIZE`, and is programmed each time that it fills.
    /// Gives [`Error::SlotBusy`] while another update lives, or a [`Slot`] from before the last
    /// commit.
    pub fn update<'a, 'b>(&'a self, buffer: &'b mut [u8]) -> Result<Update<'a, 'b, F>> {
        self.with(|_, store| {
            let buffer = buffer.get_mut(..store.usable(buffer.len())?);
            let (buffer, lease) = (buffer.unwrap_or_default(), self.lease(store.spare()));
            if lease.users.get() > 1 {
                return Err(Error::SlotBusy);
            }
            store.begin();
            Ok(Update { lease, buffer })
        })
    }

    /// Commits a filter that the device fills. `write_at` is the filter's method of that name:
    /// `slots.save(&mut buffer, |offset, page| filter.write_at(offset, page))`.
    pub fn save(
        &self,
        buffer: &mut [u8],
        mut write_at: impl FnMut(usize, &mut [u8]) -> usize,
    ) -> Result<()> {
        let (mut update, mut page, mut offset) = (self.update(buffer)?, [0; 64], 0);
        while let len @ 1.. = write_at(offset, &mut page) {
            update.write(page.get(..len).ok_or(Error::BufferTooSmall)?)?;
            offset += len;
        }
        update.commit(|_| Ok(()))
    }

    /// Gives the chip back.
    pub fn into_flash(self) -> F {
        self.inner.into_inner().flash.0
    }

    fn with<T>(&self, act: impl FnOnce(&mut Nor<F>, &mut Store) -> Result<T>) -> Result<T> {
        let inner = &mut *self.inner.try_borrow_mut().map_err(|_| Error::SlotBusy)?;
        act(&mut inner.flash, &mut inner.store)
    }

    fn lease(&self, address: u32) -> Lease<'_, F> {
        let users = &self.users[usize::from(address != self.first_address)];
        users.update(|users| users.saturating_add(1));
        Lease { slots: self, users }
    }

    fn slot(&self, file: Stored) -> Slot<'_, F> {
        let lease = self.lease(file.address);
        Slot { lease, file }
    }
}

/// A whole file in a slot, which is not erased while this lives.
pub struct Slot<'a, F> {
    lease: Lease<'a, F>,
    file: Stored,
}

impl<'a, F: NorFlash> Slot<'a, F> {
    /// Where the file starts on the chip. If the chip is mapped into memory, view the file there,
    /// and keep this for as long as the view.
    pub fn address(&self) -> u32 {
        self.file.address
    }

    /// The file's length.
    pub fn file_len(&self) -> u32 {
        self.file.len
    }

    /// Fills `buffer` from `offset` in the file.
    pub fn read(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        (self.lease.slots).with(|flash, _| self.file.read(flash, offset, buffer))
    }

    /// The callback for an [`External`](crate::External) filter.
    pub fn into_reader(self) -> impl FnMut(u64, &mut [u8]) -> Result<()> + 'a {
        move |offset, buffer| self.read(offset, buffer)
    }
}

/// A new file on its way into the spare slot. Dropping it leaves the newest file as it was.
///
/// To apply a patch, give this to a [`Patcher`](crate::Patcher) as its files.
#[must_use = "the new file counts only once it is committed"]
pub struct Update<'a, 'b, F> {
    lease: Lease<'a, F>,
    buffer: &'b mut [u8],
}

impl<'a, F: NorFlash> Update<'a, '_, F> {
    /// Takes the next piece of the file, of any size. After an error, start a new update.
    ///
    /// A file that is too long for the slot gives [`Error::BufferTooSmall`].
    pub fn write(&mut self, piece: &[u8]) -> Result<()> {
        (self.lease.slots).with(|flash, store| store.write(flash, self.buffer, piece))
    }

    /// Reads the file back to check its CRCs, and makes it the newest if `open` takes it. So a file
    /// of the wrong kind or secret never displaces a good one. Gives what `open` gave.
    pub fn commit<T>(self, open: impl FnOnce(Slot<'a, F>) -> Result<T>) -> Result<T> {
        let slots = self.lease.slots;
        let file = slots.with(|flash, store| store.finish(flash, self.buffer))?;
        let opened = open(slots.slot(file))?;
        slots.with(|flash, store| store.commit(flash, self.buffer, file))?;
        Ok(opened)
    }
}

impl<F: NorFlash> PatchFiles for Update<'_, '_, F> {
    fn read_old(&mut self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        let old = self.lease.slots.newest().ok_or(Error::WrongBase)?;
        old.read(offset, buffer)
    }

    fn write_new(&mut self, _offset: u64, bytes: &[u8]) -> Result<()> {
        self.write(bytes)
    }
}

impl<F> fmt::Debug for Slots<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Slots").finish_non_exhaustive()
    }
}

impl<F> fmt::Debug for Slot<'_, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Slot").field(&self.file).finish()
    }
}

impl<F> fmt::Debug for Update<'_, '_, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Update").finish_non_exhaustive()
    }
}
