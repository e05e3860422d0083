//! What `default` and the like put in the place of a value that is empty, as `0` and `false` are.

use std::collections::BTreeSet;
use std::mem;

use super::interpreter::Interpreter;
use super::possible::{Atom, Possible};
use super::reads::PathId;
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
            if !self.conditions.depend_on(path) {
                self.heap.reads.add_fallback(path, &fallback);
            }
        }
    }
}

/// The values that the enclosing `if`s and `with`s looked at. A zero among them may never get as
/// far as a `default`.
#[derive(Default)]
pub struct Conditions {
    /// One set for each choice, the innermost last.
    enclosing: Vec<BTreeSet<PathId>>,
    /// While a condition is evaluated, those that it has looked at so far.
    current: Option<BTreeSet<PathId>>,
}

/// What [`Conditions::begin_condition`] replaced: a condition can include a template that has
/// conditions of its own.
pub struct OuterCondition(Option<BTreeSet<PathId>>);

impl Conditions {
    pub fn enter_choice(&mut self) {
        self.enclosing.push(BTreeSet::new());
    }

    pub fn leave_choice(&mut self) {
        self.enclosing.pop();
    }

    pub fn begin_condition(&mut self) -> OuterCondition {
        OuterCondition(self.current.replace(BTreeSet::new()))
    }

    pub fn end_condition(&mut self, OuterCondition(outer): OuterCondition) {
        let looked_at = mem::replace(&mut self.current, outer).unwrap_or_default();
        if let Some(choice) = self.enclosing.last_mut() {
            choice.extend(looked_at);
        }
    }

    pub fn note(&mut self, value: &Possible) {
        if let Some(current) = &mut self.current {
            current.extend(value.iter().filter_map(Atom::source));
        }
    }

    fn depend_on(&self, path: PathId) -> bool {
        self.enclosing.iter().any(|choice| choice.contains(&path))
    }
}
