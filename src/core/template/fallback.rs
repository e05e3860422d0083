//! What `default` and the like put in the place of a value that is empty, as `0` and `false` are.

use super::interpreter::Interpreter;
use super::possible::{Atom, Possible};
use crate::values::Path;

/// All that one call can put in a value's place.
pub type Fallback = Vec<Substitute>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Substitute {
    /// As the template would print it.
    Constant(String),
    Value(Path),
}

impl Interpreter<'_> {
    /// Records that `fallback` is used if `given` is empty, provided that all it can be is known.
    pub fn fall_back(&mut self, given: &Possible, fallback: &Possible) {
        if self.is_in_notes() || !self.heap.spend(given.len() * (1 + fallback.len())) {
            return;
        }
        let substitute = |atom: &Atom| match atom {
            Atom::Text(written) | Atom::Literal(written) => {
                Some(Substitute::Constant(written.to_string()))
            }
            Atom::Number(number) => Some(Substitute::Constant(number.to_string())),
            _ => self.heap.reads.path(atom.source()?).map(Substitute::Value),
        };
        let Some(fallback) = fallback.iter().map(substitute).collect::<Option<Fallback>>() else {
            return;
        };
        for path in given.iter().filter_map(Atom::source) {
            if !self.conditions.iter().any(|choice| choice.contains(&path)) {
                self.heap.reads.add_fallback(path, &fallback);
            }
        }
    }
}
