//! Reads all of a command's sources on other threads, and hands the batches over in order.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::{thread, vec};

use anyhow::{Context, Result, ensure};

use super::batch::Batch;
use super::doubts::Doubts;
use super::options::Options;
use super::reader::Reader;
use super::source::Source;
use crate::terminal::{self, Progress};

/// No batch is started while those under way hold this much memory.
const MEMORY: usize = 6 << 20;
/// More threads than this only wait for their turn to read.
const MOST_THREADS: usize = 4;
/// A batch that long lines have stretched past this is shrunk before it is used again.
const STRETCHED: usize = 3 << 20;

const NO_PARTS: &str = "give --column only once here: keys of several parts are for Bloomwire's \
                        own filters of text, hex or integers";

/// A batch, and what a thread worked out from it.
#[derive(Default)]
struct Work<T> {
    batch: Batch,
    product: T,
}

/// Where a batch will arrive. `None` follows the last.
type Promise<T> = Receiver<Result<Option<Work<T>>>>;

/// The keys of several sources, as one ordered run of batches.
///
/// The threads are never joined: one may be waiting on a pipe that stays silent, and that must
/// not keep the command from ending.
pub struct Stream<T> {
    promises: Receiver<Promise<T>>,
    returns: Sender<Work<T>>,
    bytes_read: Arc<AtomicU64>,
    progress: Progress,
}

/// What the threads take turns at.
struct Turn<T> {
    sources: vec::IntoIter<Source>,
    options: Options,
    reader: Option<Reader>,
    doubts: Doubts,
    bytes_read: Arc<AtomicU64>,
    promises: Sender<Promise<T>>,
    returns: Receiver<Work<T>>,
    lent: usize,
}

impl Stream<()> {
    /// Reads on one other thread.
    pub fn plain(sources: Vec<Source>, options: &Options) -> Result<Self> {
        ensure!(!options.has_parts(), NO_PARTS);
        Self::new(sources, options, Some(1), |_, ()| Ok(()))
    }
}

impl<T: Default + Send + 'static> Stream<T> {
    /// Reads on `threads` threads, or one for each core, each of which runs `prepare` on the batches that it read.
    pub fn new(
        sources: Vec<Source>,
        options: &Options,
        threads: Option<usize>,
        prepare: impl Fn(&Batch, &mut T) -> Result<()> + Clone + Send + 'static,
    ) -> Result<Self> {
        ensure!(
            !options.has_parts() || !options.key_type.is_blocklist(),
            NO_PARTS
        );
        let sources = Source::unfold(sources)?;
        let sizes = sources
            .iter()
            .map(Source::size)
            .collect::<Result<Vec<_>>>()?;
        let mut progress = Progress::bytes(sizes.into_iter().sum());
        if io::stdin().is_terminal() && sources.iter().any(|s| matches!(s, Source::Stdin)) {
            let end = if cfg!(windows) { "Ctrl-Z" } else { "Ctrl-D" };
            terminal::status(format_args!(
                "reading keys from the terminal, one on each line; end with {end}"
            ));
            progress.hide();
        }
        let (promiser, promises) = mpsc::channel();
        let (returns, returned) = mpsc::channel();
        let bytes_read = Arc::new(AtomicU64::new(0));
        let turn = Arc::new(Mutex::new(Turn {
            sources: sources.into_iter(),
            options: options.clone(),
            reader: None,
            doubts: Doubts::default(),
            bytes_read: bytes_read.clone(),
            promises: promiser,
            returns: returned,
            lent: 0,
        }));
        let cores = || {
            thread::available_parallelism()
                .map_or(1, usize::from)
                .min(MOST_THREADS)
        };
        for _ in 0..threads.unwrap_or_else(cores) {
            let (turn, prepare) = (turn.clone(), prepare.clone());
            let thread = thread::Builder::new().spawn(move || work(&turn, prepare));
            thread.context("cannot start a thread")?;
        }
        Ok(Self {
            promises,
            returns,
            bytes_read,
            progress,
        })
    }

    /// Says that results are printed as the batches come, so no bar may share their screen.
    pub fn prints(mut self) -> Self {
        if io::stdout().is_terminal() {
            self.progress.hide();
        }
        self
    }

    /// Runs `visit` on every batch and its product, after showing the batch's warnings.
    pub fn for_each(self, mut visit: impl FnMut(&Batch, &T) -> Result<()>) -> Result<()> {
        let shown = self.all(|batch, product| {
            batch.warnings().iter().for_each(terminal::warn);
            visit(batch, product).map(|()| true)
        });
        shown.map(drop)
    }

    /// Runs `visit` on each product while it says yes. If it always does, this gives the warnings,
    /// which are not shown, since the sources may be read again.
    pub fn try_all(self, mut visit: impl FnMut(&T) -> Result<bool>) -> Result<Option<Vec<String>>> {
        let mut warnings = Vec::new();
        let whole = self.all(|batch, product| {
            warnings.extend_from_slice(batch.warnings());
            visit(product)
        })?;
        Ok(whole.then_some(warnings))
    }

    fn all(mut self, mut visit: impl FnMut(&Batch, &T) -> Result<bool>) -> Result<bool> {
        loop {
            let arrival = self.promises.recv().and_then(|promise| promise.recv());
            let Some(work) = arrival.context("a reading thread failed")?? else {
                return Ok(true);
            };
            self.progress
                .advance(self.bytes_read.swap(0, Ordering::Relaxed));
            if !visit(&work.batch, &work.product)? {
                return Ok(false);
            }
            // Only threads that have read everything stop listening.
            let _ = self.returns.send(work);
        }
    }
}

fn work<T: Default>(
    turn: &Mutex<Turn<T>>,
    prepare: impl Fn(&Batch, &mut T) -> Result<()>,
) -> Option<()> {
    loop {
        let (keeper, promise) = mpsc::sync_channel(1);
        let mut turn = turn.lock().ok()?;
        let mut work = turn.borrow_work()?;
        turn.promises.send(promise).ok()?;
        let more = turn.read(&mut work.batch);
        turn.lent += work.batch.footprint();
        if !matches!(more, Ok(true)) {
            (turn.sources, turn.reader, turn.doubts) = Default::default();
            return keeper.send(more.map(|_| None)).ok();
        }
        drop(turn);
        let prepared = prepare(&work.batch, &mut work.product);
        keeper.send(prepared.map(|()| Some(work))).ok()?;
    }
}

impl<T: Default> Turn<T> {
    /// Gives buffers to fill, once memory allows, or nothing if the stream was dropped.
    fn borrow_work(&mut self) -> Option<Work<T>> {
        loop {
            let mut work = match self.returns.try_recv() {
                Ok(work) => work,
                Err(_) if self.lent < MEMORY => return Some(Work::default()),
                Err(_) => self.returns.recv().ok()?,
            };
            let footprint = work.batch.footprint();
            self.lent -= footprint;
            if footprint >= STRETCHED {
                work.batch.shrink();
            }
            if self.lent < MEMORY {
                return Some(work);
            }
        }
    }

    fn read(&mut self, batch: &mut Batch) -> Result<bool> {
        loop {
            if let Some(reader) = &mut self.reader {
                if reader.read(batch)? {
                    return Ok(true);
                }
                self.doubts = reader.speller.doubts.carried();
                self.reader = None;
            }
            let Some(source) = self.sources.next() else {
                return Ok(false);
            };
            let reader = self
                .reader
                .insert(source.open(&self.options, self.bytes_read.clone())?);
            reader.speller.doubts = self.doubts;
        }
    }
}
