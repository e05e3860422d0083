//! The maps and lists that templates build.
//!
//! Nothing is ever overwritten: an assignment adds to what a variable or an entry can be, since the
//! branch that makes it may not run.

use std::collections::BTreeMap;

use super::possible::{Atom, ContainerId, Possible, other, text};
use super::reads::{PathId, Reads, Use};

/// For a whole scan. A step is one operand, or one possibility of a value, looked at once.
const MAX_STEPS: usize = 3_000_000;
const MAX_PATHS: usize = 20_000;
const MAX_CONTAINERS: usize = 100_000;

/// A `dict` or a `list`.
#[derive(Default)]
struct Container {
    /// By [`Atom::Text`] or [`Atom::Number`]; under [`Atom::Other`], those whose key is not known.
    entries: BTreeMap<Atom, Possible>,
    /// Maps that were copied or merged into this one.
    bases: Possible,
}

pub struct Heap {
    pub reads: Reads,
    containers: Vec<Container>,
    steps: usize,
    /// Containers before this one were there when the innermost loop began.
    pub first_in_loop: ContainerId,
    /// When containers last changed. An entry goes once an older container changes after it.
    changes: Vec<(usize, ContainerId)>,
    /// Whether what is added to a container from before the loop is given up on, so that the loop
    /// need not run again.
    pub is_last_round: bool,
}

/// A point in a scan.
pub struct Moment {
    steps: usize,
    pub next_container: ContainerId,
}

impl Heap {
    pub fn new() -> Self {
        let mut heap = Self {
            reads: Reads::new(),
            containers: vec![Container::default()],
            steps: 0,
            first_in_loop: ContainerId::CONTEXT,
            changes: Vec::new(),
            is_last_round: false,
        };
        let template = heap.create([
            (text("BasePath".into()), text("templates".into())),
            (text("Name".into()), other()),
        ]);
        // `.Subcharts` leads only to the subcharts' own values.
        let fields =
            ["Capabilities", "Chart", "Files", "Release", "Subcharts"].map(|name| (name, other()));
        let fields = fields
            .into_iter()
            .chain([("Template", template), ("Values", Atom::Values(PathId::ROOT).into())]);
        heap.containers[0].entries =
            fields.map(|(name, value)| (Atom::Text(name.into()), value)).collect();
        heap
    }

    pub fn into_reads(mut self) -> Reads {
        if !self.spend(0) {
            self.give_up();
        }
        self.reads.shrunk()
    }

    /// Any value may be read in ways that were not recorded.
    pub fn give_up(&mut self) {
        self.reads.mark(PathId::ROOT, Use::Lost);
    }

    /// Counts work, and says whether the scan may go on.
    pub fn spend(&mut self, steps: usize) -> bool {
        self.steps += steps;
        self.steps < MAX_STEPS
            && self.reads.len() < MAX_PATHS
            && self.containers.len() < MAX_CONTAINERS
    }

    /// A new map or list with these keys and values.
    pub fn create(&mut self, entries: impl IntoIterator<Item = (Possible, Possible)>) -> Possible {
        let mut container = Container::default();
        for (keys, value) in entries {
            for key in self.keys(&keys).iter() {
                if self.spend(value.len()) {
                    container.entries.entry(key.clone()).or_default().extend(value.iter().cloned());
                }
            }
        }
        self.allocate(container)
    }

    pub fn copy(&mut self, bases: Possible) -> Possible {
        self.allocate(Container { bases, ..Container::default() })
    }

    fn allocate(&mut self, container: Container) -> Possible {
        self.containers.push(container);
        Atom::Container(ContainerId(self.containers.len() - 1)).into()
    }

    /// What `container` holds under any of `keys`.
    pub fn get(&mut self, container: &Possible, keys: &Possible) -> Possible {
        let mut found = Possible::default();
        // Nearly every field is taken from one known map.
        if let Some((atom, key @ Atom::Text(_))) = container.only().zip(keys.only())
            && !matches!(atom, Atom::Container(id) if !self.containers[id.0].bases.is_empty())
            && self.spend(4)
        {
            self.look_up(atom, key, &mut found);
            return found;
        }
        let keys = self.keys(keys);
        for atom in self.with_bases(container).iter() {
            for key in keys.iter() {
                if !self.spend(1) {
                    return other();
                }
                self.look_up(atom, key, &mut found);
            }
        }
        found
    }

    fn look_up(&mut self, container: &Atom, key: &Atom, found: &mut Possible) {
        match container {
            Atom::Values(path) => {
                let name = if let Atom::Text(name) = key { Some(&**name) } else { None };
                found.insert(Atom::Values(self.reads.step(*path, name)));
            }
            Atom::Container(id) => {
                let entries = &self.containers[id.0].entries;
                let take = |value: &Possible| {
                    self.steps += 1 + value.len();
                    found.extend(value.iter().cloned());
                };
                match key {
                    Atom::Other => entries.values().for_each(take),
                    _ => {
                        entries.get(key).into_iter().chain(entries.get(&Atom::Other)).for_each(take)
                    }
                }
            }
            _ => _ = found.insert(Atom::Other),
        }
    }

    /// Any entry of a map or a list.
    pub fn entries(&mut self, container: &Possible) -> Possible {
        self.get(container, &other())
    }

    /// Puts `value` into `target` under one of `keys`, or with no keys, merges it in.
    pub fn store(&mut self, target: &Possible, keys: Option<&Possible>, value: &Possible) {
        let slots =
            keys.map_or(vec![None], |keys| self.keys(keys).iter().cloned().map(Some).collect());
        for atom in target.iter() {
            let Atom::Container(id) = atom else {
                // From now on it can be read under another name.
                self.mark_all(value, Use::Lost);
                continue;
            };
            for key in &slots {
                if !self.spend(1 + value.len()) {
                    return;
                }
                let container = &mut self.containers[id.0];
                let slot = match key {
                    Some(key) => container.entries.entry(key.clone()).or_default(),
                    None => &mut container.bases,
                };
                let added = slot.add(value);
                if !added.is_empty() {
                    self.changed(*id, &added);
                }
            }
        }
    }

    fn changed(&mut self, id: ContainerId, added: &Possible) {
        self.changes.truncate(self.changes.partition_point(|(_, changed)| *changed < id));
        self.changes.push((self.steps, id));
        if self.is_last_round && id < self.first_in_loop {
            self.mark_parts(added, Use::Lost);
        }
    }

    pub fn now(&self) -> Moment {
        Moment { steps: self.steps, next_container: ContainerId(self.containers.len()) }
    }

    /// Whether a container that was there `then` has changed since.
    pub fn has_changed_since(&self, then: &Moment) -> bool {
        let earlier = self.changes.partition_point(|(steps, _)| *steps <= then.steps);
        self.changes.get(earlier).is_some_and(|(_, oldest)| *oldest < then.next_container)
    }

    /// Records that `value` decides a condition.
    pub fn test(&mut self, value: &Possible) {
        self.mark(value, Use::Tested);
    }

    /// Marks `value` itself, and nothing that it holds.
    pub fn mark(&mut self, value: &Possible, mark: Use) {
        for atom in value.iter() {
            if let Atom::Values(path) = atom {
                self.reads.mark(*path, mark);
            }
        }
    }

    /// Marks every value that can be reached from `value`.
    pub fn mark_all(&mut self, value: &Possible, mark: Use) {
        self.mark_reachable(value, mark, Possible::default());
    }

    /// As [`Self::mark_all`], but for the chart's context, which is followed wherever it goes.
    pub fn mark_parts(&mut self, value: &Possible, mark: Use) {
        self.mark_reachable(value, mark, Atom::Container(ContainerId::CONTEXT).into());
    }

    fn mark_reachable(&mut self, value: &Possible, mark: Use, mut seen: Possible) {
        let mut pending = self.worklist(value);
        while let Some(atom) = pending.pop().filter(|_| self.spend(1)) {
            match atom {
                Atom::Values(path) => self.reads.mark(path, mark),
                Atom::Container(id) if seen.insert(Atom::Container(id)) => {
                    let container = &self.containers[id.0];
                    self.steps += container.entries.len();
                    pending.extend(
                        container
                            .entries
                            .values()
                            .chain([&container.bases])
                            .flat_map(Possible::iter)
                            .cloned(),
                    );
                }
                _ => {}
            }
        }
    }

    fn with_bases(&mut self, value: &Possible) -> Possible {
        let mut found = Possible::default();
        let mut pending = self.worklist(value);
        while let Some(atom) = pending.pop().filter(|_| self.spend(1)) {
            if let (true, Atom::Container(id)) = (found.insert(atom.clone()), atom) {
                pending.extend(self.containers[id.0].bases.iter().cloned());
            }
        }
        found
    }

    fn worklist(&mut self, value: &Possible) -> Vec<Atom> {
        if self.spend(1) { value.iter().cloned().collect() } else { Vec::new() }
    }

    /// The constants that `keys` can be, or [`Atom::Other`] if it can be something else.
    fn keys(&mut self, keys: &Possible) -> Possible {
        self.steps += keys.len();
        if !keys.is_empty() && keys.iter().all(|key| matches!(key, Atom::Text(_) | Atom::Number(_)))
        {
            return keys.clone();
        }
        self.mark_parts(keys, Use::Whole);
        other()
    }
}
