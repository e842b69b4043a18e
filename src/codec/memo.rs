//! One record's binary parts as JSON, each decoded at most once, in buffers that serve the next too.

use super::{Decoder, Part, Problem};
use crate::record::RecordRef;

#[derive(Default)]
pub struct Memo {
    json: [Vec<u8>; 2],
    states: [State; 2],
    problem: Option<Problem>,
}

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Untried,
    Raw,
    /// From this format.
    Decoded(&'static str),
}

impl Memo {
    /// Must come between records.
    #[inline]
    pub fn forget(&mut self) {
        self.states = [State::Untried; 2];
    }

    /// Why a part that was asked for did not decode.
    #[inline]
    pub fn take_problem(&mut self) -> Option<Problem> {
        self.problem.take()
    }

    /// The bytes that a query searches, unchecked; `None` if the part is null. They contain
    /// whatever text or JSON [`Decoder::decode`] gives.
    #[inline]
    pub fn searchable<'a>(
        &'a mut self,
        decoder: &Decoder,
        record: &RecordRef<'a>,
        part: Part,
    ) -> Option<&'a [u8]> {
        self.decoded(decoder, record, part).map(|(_, json)| json).or_else(|| part.of(record))
    }

    /// The format and the JSON of a part that is binary and decodes.
    #[inline]
    pub fn decoded(
        &mut self,
        decoder: &Decoder,
        record: &RecordRef<'_>,
        part: Part,
    ) -> Option<(&'static str, &[u8])> {
        if matches!(self.states[part as usize], State::Untried) && !decoder.is_verbatim(record, part) {
            self.fill(decoder, record, part);
        }
        let State::Decoded(format) = self.states[part as usize] else { return None };
        Some((format, &self.json[part as usize]))
    }

    #[inline(never)]
    fn fill(&mut self, decoder: &Decoder, record: &RecordRef<'_>, part: Part) {
        let out = &mut self.json[part as usize];
        out.clear();
        self.states[part as usize] = match decoder.transcode(record, part, out) {
            Ok(written) => written.map_or(State::Raw, |written| State::Decoded(written.format)),
            Err(problem) => {
                // A failed registry leaves the answer open, which matters more than any bad bytes.
                if !matches!(self.problem, Some(Problem::Unavailable(_))) {
                    self.problem = Some(problem);
                }
                State::Raw
            }
        };
    }
}
