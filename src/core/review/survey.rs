//! A review's first pass over its records, which recognises their sensitive values.
//!
//! Any revision may show what another must mask, or need not. So no row is derived before this ends.

use std::collections::VecDeque;

use super::Parsed;
use super::replay::Read;
use crate::mask::Secrets;
use crate::policy::ReleasePolicy;
use crate::release::Record;

pub struct Survey {
    pub ahead: VecDeque<Read>,
    pub secrets: Secrets,
    /// Those of the sensitive values that were not known before.
    pub spellings: Vec<String>,
    /// The first records, which the second pass then need not read and parse again.
    pub kept: Vec<Parsed>,
    /// The bytes of memory that are left for those.
    room: usize,
    /// The last record, if it was not kept.
    dropped: Option<Record>,
}

impl Survey {
    pub fn new(ahead: VecDeque<Read>, secrets: Secrets, room: usize) -> Self {
        Self { ahead, secrets, room, spellings: Vec::new(), kept: Vec::new(), dropped: None }
    }

    /// Takes the records of the first few reads `ahead`.
    pub fn feed(&mut self, records: Vec<Parsed>, policy: &ReleasePolicy) {
        for (read, parsed) in self.ahead.drain(..records.len()).zip(records) {
            let record = &parsed.record;
            let before = self.dropped.as_ref().or(self.kept.last().map(|last| &last.record));
            before.inspect(|before| record.follow(before));
            if read.brings_in_revision {
                self.spellings.extend(self.secrets.learn_after(before, record, policy));
            }
            if self.room > 0 {
                self.room = self
                    .room
                    .saturating_sub(read.size.parsed_bytes() + record.unshared_resource_bytes());
                self.kept.push(parsed);
            } else {
                self.dropped = Some(parsed.record);
            }
        }
        self.dropped.take_if(|_| self.ahead.is_empty());
    }
}
