//! The result of a scan: a tree of the paths below `.Values` that templates reach.

use std::collections::{BTreeMap, BTreeSet};

use smallvec::{SmallVec, smallvec};
use smol_str::SmolStr;

use super::Fallback;
use crate::values::Path;

/// A path below `.Values`, in which a step may stand for any key or list entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PathId(usize);

impl PathId {
    pub const ROOT: Self = Self(0);
}

/// What templates do with a value, besides looking into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Use {
    /// It decides a condition.
    Tested = 1,
    /// It is given whole to a function, other than those of `Printed` and `Encoded`.
    Whole = 2,
    /// It goes where the scan cannot follow.
    Lost = 4,
    /// It is part of the chart's context, which a template of a library chart is given.
    Lent = 8,
    /// A template asks whether it is there or what type it has, and so can tell a zero from no
    /// value.
    Probed = 16,
    /// It is printed as it is, or by a function such as `quote`.
    Printed = 32,
    /// It is written as YAML or JSON.
    Encoded = 64,
}

/// What a values file can give in place of an integer from `--set`, and have it render the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntegerForm {
    Float,
    Text,
}

const WHOLE: u8 = Use::Whole as u8 | Use::Printed as u8 | Use::Encoded as u8;
const OUT_OF_SIGHT: u8 = Use::Lost as u8 | Use::Lent as u8;
/// Of one path. A real chart has one or two.
const MAX_FALLBACKS: usize = 16;
/// Of a value that stands in for another.
const MAX_PATH_LENGTH: usize = 16;

#[derive(Debug, Default)]
struct PathNode {
    named: BTreeMap<Box<str>, PathId>,
    any: Option<PathId>,
    marks: u8,
    /// The map that holds it and its key there, unless it stands for any key.
    parent: Option<(PathId, SmolStr)>,
    fallbacks: BTreeSet<Fallback>,
}

/// What a chart's templates may read. Ask it by walking down from [`Reads::root`].
#[derive(Debug)]
pub struct Reads {
    nodes: Vec<PathNode>,
}

impl Reads {
    pub(super) fn new() -> Self {
        Self { nodes: vec![PathNode::default()] }
    }

    /// Many are kept, so that no chart is scanned twice.
    pub(super) fn shrunk(mut self) -> Self {
        self.nodes.shrink_to_fit();
        self
    }

    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Records a read of `key` in `parent`, or of any key or entry there.
    pub(super) fn step(&mut self, parent: PathId, key: Option<&str>) -> PathId {
        let child = PathId(self.nodes.len());
        let node = &mut self.nodes[parent.0];
        if let Some(known) = key.map_or(node.any, |key| node.named.get(key).copied()) {
            return known;
        }
        match key {
            Some(key) => _ = node.named.insert(key.into(), child),
            None => node.any = Some(child),
        }
        let parent = key.map(|key| (parent, key.into()));
        self.nodes.push(PathNode { parent, ..PathNode::default() });
        child
    }

    pub(super) fn mark(&mut self, path: PathId, mark: Use) {
        // All values at once are hashed or handed on, never printed as they are: that says nothing
        // of any one key.
        let mark = if path == PathId::ROOT && mark as u8 & WHOLE != 0 { Use::Lost } else { mark };
        self.nodes[path.0].marks |= mark as u8;
    }

    pub(super) fn add_fallback(&mut self, path: PathId, fallback: &Fallback) {
        let fallbacks = &mut self.nodes[path.0].fallbacks;
        if fallbacks.len() < MAX_FALLBACKS {
            fallbacks.insert(fallback.clone());
        }
    }

    /// The path that `id` stands for, if it is only one.
    pub(super) fn path(&self, mut id: PathId) -> Option<Path> {
        let mut keys = Vec::new();
        while id != PathId::ROOT {
            let (parent, key) =
                self.nodes[id.0].parent.as_ref().filter(|_| keys.len() < MAX_PATH_LENGTH)?;
            keys.push(key);
            id = *parent;
        }
        Some(keys.iter().rev().fold(Path::root(), |path, key| path.key(key)))
    }

    /// `.Values` itself.
    pub fn root(&self) -> PathReads<'_> {
        PathReads { reads: self, paths: smallvec![PathId::ROOT], above: 0 }
    }
}

/// Whether templates read a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    /// A template names it, loops over it, or uses all of a subtree that holds it.
    Read,
    /// No visible template reads it, but one that cannot be seen or followed might.
    Unknown,
    Unread,
}

/// One path of a values document, as the templates see it.
#[derive(Clone)]
pub struct PathReads<'a> {
    reads: &'a Reads,
    /// The recorded paths that match this one.
    paths: SmallVec<[PathId; 2]>,
    /// The marks of its ancestors.
    above: u8,
}

impl<'a> PathReads<'a> {
    pub fn key(&self, key: &str) -> Self {
        self.below(
            self.nodes()
                .flat_map(|node| [node.named.get(key).copied(), node.any])
                .flatten()
                .collect(),
        )
    }

    /// Any entry of the list that is here.
    pub fn entry(&self) -> Self {
        self.below(self.nodes().filter_map(|node| node.any).collect())
    }

    /// The same place, if templates that are not stored can read it too.
    pub fn shared(mut self) -> Self {
        self.above |= Use::Lost as u8;
        self
    }

    pub fn usage(&self) -> Usage {
        if !self.paths.is_empty() || self.above & WHOLE != 0 {
            Usage::Read
        } else if self.above & OUT_OF_SIGHT != 0 {
            Usage::Unknown
        } else {
            Usage::Unread
        }
    }

    /// Whether the value is printed or converted with all that it holds.
    pub fn is_used_whole(&self) -> bool {
        (self.above | self.marks()) & WHOLE != 0
    }

    /// There is none if the templates use the value in ways that need both, or that are not known.
    pub fn integer_form(&self) -> Option<IntegerForm> {
        let has = |mark: Use| (self.above | self.marks()) & mark as u8 != 0;
        if self.is_out_of_sight() || has(Use::Whole) || self.marks() & Use::Probed as u8 != 0 {
            return None;
        }
        match (has(Use::Printed), has(Use::Encoded)) {
            (false, _) => Some(IntegerForm::Float),
            (true, false) => Some(IntegerForm::Text),
            (true, true) => None,
        }
    }

    /// Whether templates that cannot be seen or followed get hold of the value.
    pub fn is_out_of_sight(&self) -> bool {
        (self.above | self.marks()) & OUT_OF_SIGHT != 0
    }

    /// Whether the value is out of sight for no other reason than that a library's helper is given
    /// the chart's context.
    pub fn is_only_lent(&self) -> bool {
        (self.above | self.marks()) & OUT_OF_SIGHT == Use::Lent as u8
    }

    /// What `default` and the like put in the place of a `0` or a `false` here. There is none if a
    /// template takes care to tell those from no value.
    pub fn fallbacks(&self) -> impl Iterator<Item = &'a Fallback> {
        let is_probed = self.marks() & Use::Probed as u8 != 0;
        self.nodes().filter(move |_| !is_probed).flat_map(|node| &node.fallbacks)
    }

    /// Whether the value decides an `if`, a `with` or the like.
    pub fn is_tested(&self) -> bool {
        self.marks() & Use::Tested as u8 != 0
    }

    /// The keys that templates name here.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.nodes().flat_map(|node| node.named.keys()).map(|key| &**key)
    }

    pub fn has_name(&self, key: &str) -> bool {
        self.nodes().any(|node| node.named.contains_key(key))
    }

    fn below(&self, paths: SmallVec<[PathId; 2]>) -> Self {
        Self { reads: self.reads, paths, above: self.above | self.marks() }
    }

    fn marks(&self) -> u8 {
        self.nodes().fold(0, |marks, node| marks | node.marks)
    }

    fn nodes(&self) -> impl Iterator<Item = &'a PathNode> {
        self.paths.iter().map(|path| &self.reads.nodes[path.0])
    }
}
