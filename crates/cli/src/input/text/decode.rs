//! Converts text to UTF-8, and never replaces what it cannot read: two keys would become one.

use std::collections::VecDeque;
use std::io::{self, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding};
use memchr::memchr_iter;

use super::ahead::Ahead;

/// The decoder makes no progress unless it has room for whatever may come next.
const LEAST_ROOM: usize = 16;

pub struct Decoded {
    input: Ahead,
    decoder: Decoder,
    /// The LFs and the CRs so far. Whichever ends the lines is the more common.
    ends: [usize; 2],
    state: State,
    /// Text that did not fit a reader's small buffer.
    waiting: VecDeque<u8>,
}

enum State {
    Reading,
    Malformed,
    Ended,
}

impl Decoded {
    pub fn new(input: Ahead, encoding: &'static Encoding) -> Self {
        Self {
            input,
            decoder: encoding.new_decoder_without_bom_handling(),
            ends: [0; 2],
            state: State::Reading,
            waiting: VecDeque::new(),
        }
    }

    fn decode(&mut self, out: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.state {
                State::Reading => {}
                State::Ended => return Ok(0),
                State::Malformed => {
                    return Err(io::Error::other(format!(
                        "line {} is not valid {}: the text is damaged, or needs another --encoding",
                        1 + self.ends[0].max(self.ends[1]),
                        self.decoder.encoding().name()
                    )));
                }
            }
            if self.input.peek().is_empty() {
                self.input.more()?;
            }
            let (bytes, last) = (self.input.peek(), self.input.ended());
            let (result, read, written) = self
                .decoder
                .decode_to_utf8_without_replacement(bytes, out, last);
            self.input.consume(read);
            match result {
                DecoderResult::Malformed(..) => self.state = State::Malformed,
                DecoderResult::InputEmpty if last => self.state = State::Ended,
                _ => {}
            }
            for (count, end) in self.ends.iter_mut().zip(b"\n\r") {
                *count += memchr_iter(*end, &out[..written]).count();
            }
            if written > 0 {
                return Ok(written);
            }
        }
    }
}

impl Read for Decoded {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.waiting.is_empty() {
            if out.len() >= LEAST_ROOM {
                return self.decode(out);
            }
            let mut room = [0; LEAST_ROOM];
            let len = self.decode(&mut room)?;
            self.waiting.extend(&room[..len]);
        }
        self.waiting.read(out)
    }
}
