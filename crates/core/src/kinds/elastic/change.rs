//! Inserting and removing one key.

use super::bits::{put, shift_up};
use super::block::{Entries, Entry, Reader, STUCK};
use super::merge::{With, rebuild};
use super::plan;
use super::probe::Run;
use super::shape::{Load, Shape};
use super::spacing::{Moved, Survey, reserve};
use super::split::Split;
use super::table::{Block, Table};
use crate::arch::{Backend, Gaps};
use crate::base::error::{Error, Result};
use crate::base::geometry::Geometry;
use crate::base::storage::{Writable, part_mut};
use crate::batch::pipeline::CACHED_BYTES;

/// The usual insert, which moves a few bits within a block: what it says, if this one is usual.
#[inline(always)]
pub(super) fn insert_in_place(
    cpu: impl Backend,
    geometry: &Geometry,
    payload: &mut [u8],
    digest: u64,
) -> Result<Option<bool>> {
    let source = &mut &*payload;
    let (table, mut load) = (Table::read(geometry, source)?, Load::read(source)?);
    let (index, home, width) = (table.index(digest), table.home(digest), table.shape.width);
    if source.len() as u64 > CACHED_BYTES {
        table.fetch_block(source, digest);
    }
    let (old, remainder) = (table.block(source, index)?, table.remainder(digest));
    let Err(place) = Run::of(cpu, source, old, home)?.search(source, old, width, remainder)? else {
        return Ok((!geometry.is_removable()).then_some(false));
    };
    let new = Block {
        fingerprints: old.fingerprints + 1,
        ..old
    };
    load.fingerprints += 1;
    table.line(index, new)?;
    let fits = load.fingerprints <= geometry.capacity && table.shape.holds(load);
    if !(fits && old.digits == 0 && table.push(payload, index, new.end(width))?) {
        return Ok(None);
    }
    let start = old.start * 8;
    let (mark, at) = (
        u64::from(home + place + 1),
        old.remainder(place, width) - start,
    );
    let gaps = Gaps {
        old_len: old.len(width),
        mark,
        at,
        width,
        remainder,
    };
    if !cpu.open(part_mut(payload, old.start, new.len(width))?, gaps) {
        let (mark, at) = (start + mark, start + at);
        shift_up(
            payload,
            at,
            old.remainder(old.fingerprints, width),
            width + 1,
            true,
        )?;
        put(payload, at + 1, width, remainder)?;
        shift_up(payload, mark, at, 1, false)?;
        put(payload, mark, 1, 1)?;
    }
    table.set(payload, index, new)?;
    *payload.first_chunk_mut().ok_or(Error::Malformed)? = load.fingerprints.to_le_bytes();
    Ok(Some(true))
}

/// The copies of a digest's fingerprint.
pub(super) fn copies(geometry: &Geometry, mut payload: &[u8], digest: u64) -> Result<u32> {
    let table = Table::read(geometry, &mut payload)?;
    let (index, fingerprint) = (table.index(digest), digest & plan::kept(geometry));
    let mut reader = Reader::new(index, table.block(&mut payload, index)?);
    while let Some(entry) = reader.next(&table, payload)? {
        if entry.fingerprint == fingerprint {
            return Ok(entry.copies);
        }
    }
    Ok(0)
}

/// Adds one copy or takes one away, by writing the block anew, and gives the copies before.
#[inline(never)]
pub(super) fn recount(
    geometry: &Geometry,
    storage: &mut dyn Writable,
    digest: u64,
    change: i32,
) -> Result<u32> {
    let mut payload = storage.payload();
    let (table, mut load) = (
        Table::read(geometry, &mut payload)?,
        Load::read(&mut payload)?,
    );
    let (index, fingerprint) = (table.index(digest), digest & plan::kept(geometry));
    let (old, width) = (table.block(&mut payload, index)?, table.shape.width);
    let (mut reader, mut entries) = (Reader::new(index, old), Entries::new());
    let mut next = reader.next(&table, payload)?;
    while let Some(entry) = next.filter(|entry| entry.fingerprint < fingerprint) {
        entries.push(entry)?;
        next = reader.next(&table, payload)?;
    }
    let mut before = 0;
    if let Some(entry) = next.filter(|entry| entry.fingerprint == fingerprint) {
        (before, next) = (entry.copies, reader.next(&table, payload)?);
    }
    let copies = before
        .saturating_add_signed(change)
        .min(geometry.cells as u32);
    if before == STUCK || before == copies {
        return Ok(before);
    }
    entries.push(Entry {
        fingerprint,
        copies,
    })?;
    while let Some(entry) = next {
        entries.push(entry)?;
        next = reader.next(&table, payload)?;
    }

    let new = Block {
        start: old.start,
        ..entries.block
    };
    let swap = |total: u64, old: u32, new: u32| (total + u64::from(new)).saturating_sub(old.into());
    load.fingerprints = swap(load.fingerprints, old.fingerprints, new.fingerprints);
    load.digits = swap(load.digits, old.digits, new.digits);
    if load.fingerprints > geometry.capacity {
        return Err(Error::Full);
    }
    let shape = if table.shape.holds(load) {
        table.shape
    } else {
        Shape::of(geometry, load)
    };
    if shape != table.shape || !table.push(storage.payload_mut(), index, new.end(width))? {
        // Memory is asked for first, so that a full buffer refuses each key quickly.
        let len = storage.payload().len();
        reserve(storage, shape.bytes(0))?;
        let grown = if shape.level == table.shape.level {
            widen(storage, table, shape, index, &entries)
        } else if shape.level > table.shape.level {
            let survey = Survey::of(storage.payload(), table, shape, Split::new(fingerprint));
            survey.and_then(|survey| survey.lay_out(storage)).map(drop)
        } else {
            rebuild(
                geometry,
                storage,
                table,
                With::One(Entry {
                    fingerprint,
                    copies: 1,
                }),
                load,
            )
        };
        if grown.is_err() {
            storage.resize(len)?;
        }
        return grown.map(|()| before);
    }
    let payload = storage.payload_mut();
    entries.write(&table, payload, new.start)?;
    table.set(payload, index, new)?;
    table.pull(payload, index, new.end(width), old.end(width))?;
    shape.write(load, payload).map(|()| before)
}

/// Moves the blocks apart, and gives the one at `index` its new entries.
fn widen(
    storage: &mut dyn Writable,
    table: Table,
    shape: Shape,
    index: u64,
    entries: &Entries,
) -> Result<()> {
    let moved = Moved::new(Some((index, entries.block)));
    let table = Survey::of(storage.payload(), table, shape, moved)?.lay_out(storage)?;
    let start = table.block(&mut storage.payload(), index)?.start;
    entries.write(&table, storage.payload_mut(), start)
}

/// Gives memory back if the table has lost enough keys. An error leaves it as large as it was.
pub(super) fn shrink(geometry: &Geometry, storage: &mut dyn Writable) -> Result<()> {
    let payload = &mut storage.payload();
    let (table, load) = (Table::read(geometry, payload)?, Load::read(payload)?);
    let shape = table.shape.shrunk(geometry, load);
    if shape.level != table.shape.level {
        rebuild(geometry, storage, table, With::Nothing, load)
    } else if shape.stride < table.shape.stride || load == Load::NONE {
        Survey::of(payload, table, shape, Moved::new(None))?
            .lay_out(storage)
            .map(drop)
    } else {
        Ok(())
    }
}
