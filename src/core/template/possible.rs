//! What an expression can be.

use std::collections::BTreeSet;
use std::ops::BitOr;

use super::lexer::LONGEST_NAME;
use super::parser::Name;
use super::reads::PathId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ContainerId(pub usize);

impl ContainerId {
    /// What `$` is in a file.
    pub const CONTEXT: Self = Self(0);
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Atom {
    Values(PathId),
    Container(ContainerId),
    Text(Name),
    Number(usize),
    /// `true` or a number that is no position in a list, as it is written.
    Literal(Name),
    /// What `int` makes of a value. It is zero if the value is.
    Integer(PathId),
    /// Anything that holds no value whose reads are still to be recorded.
    Other,
}

impl Atom {
    /// The value that this is, or is the integer of.
    pub fn source(&self) -> Option<PathId> {
        match self {
            Self::Values(path) | Self::Integer(path) => Some(*path),
            _ => None,
        }
    }
}

/// All that an expression can be, as a sorted set. Nearly always that is one thing, which is held
/// without an allocation.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Possible {
    least: Option<Atom>,
    /// Never empty. Even an empty set is slow to drop.
    others: Option<BTreeSet<Atom>>,
}

impl Possible {
    /// Returns whether `atom` is new.
    pub fn insert(&mut self, atom: Atom) -> bool {
        match &self.least {
            Some(least) if atom == *least => false,
            Some(least) if atom > *least => self.others.get_or_insert_default().insert(atom),
            _ => {
                if let Some(former) = self.least.replace(atom) {
                    self.others.get_or_insert_default().insert(former);
                }
                true
            }
        }
    }

    /// Adds `value`, and returns the part of it that is new.
    pub fn add(&mut self, value: &Self) -> Self {
        value.iter().filter(|atom| self.insert((*atom).clone())).cloned().collect()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Atom> {
        self.least.iter().chain(self.others.iter().flatten())
    }

    /// The one thing that it is, unless it can be several.
    pub fn only(&self) -> Option<&Atom> {
        self.least.as_ref().filter(|_| self.others.is_none())
    }

    pub fn len(&self) -> usize {
        usize::from(self.least.is_some()) + self.others.as_ref().map_or(0, BTreeSet::len)
    }

    pub fn is_empty(&self) -> bool {
        self.least.is_none()
    }
}

impl From<Atom> for Possible {
    fn from(atom: Atom) -> Self {
        Self { least: Some(atom), others: None }
    }
}

impl Extend<Atom> for Possible {
    fn extend<I: IntoIterator<Item = Atom>>(&mut self, atoms: I) {
        for atom in atoms {
            self.insert(atom);
        }
    }
}

impl FromIterator<Atom> for Possible {
    fn from_iter<I: IntoIterator<Item = Atom>>(atoms: I) -> Self {
        let mut possible = Self::default();
        possible.extend(atoms);
        possible
    }
}

impl BitOr for &Possible {
    type Output = Possible;

    fn bitor(self, other: Self) -> Possible {
        self.iter().chain(other.iter()).cloned().collect()
    }
}

pub fn other() -> Possible {
    Atom::Other.into()
}

pub fn text(text: Name) -> Possible {
    if text.len() > LONGEST_NAME { other() } else { Atom::Text(text).into() }
}
