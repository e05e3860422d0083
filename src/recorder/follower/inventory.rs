//! Which objects a follower has sent on, and at which versions.

use std::collections::{HashMap, HashSet};

use crate::release::Object;
use crate::store::fingerprint;

/// Holds only fingerprints, so that a whole cluster fits in little memory.
#[derive(Default)]
pub struct Inventory {
    /// The version of each object, by its [`name_of`].
    versions: HashMap<u64, u64>,
    /// The versions that the store had at the start. They count until the first list is complete.
    stored: HashSet<u64>,
}

/// The fingerprint of an object's namespace and name.
pub fn name_of(object: &Object) -> u64 {
    fingerprint(&[&object.metadata.namespace, &object.metadata.name])
}

fn version_of(object: &Object) -> u64 {
    fingerprint(&[&object.metadata.namespace, &object.metadata.name, &object.version()])
}

impl Inventory {
    pub fn new(stored: HashSet<u64>) -> Self {
        Self { versions: HashMap::new(), stored }
    }

    pub fn is_empty(&self) -> bool {
        self.versions.is_empty() && self.stored.is_empty()
    }

    /// Whether the object is on record just as it is now.
    pub fn has(&self, object: &Object) -> bool {
        let version = version_of(object);
        match self.versions.get(&name_of(object)) {
            Some(sent) => *sent == version,
            None => self.stored.contains(&version),
        }
    }

    pub fn insert(&mut self, object: &Object) {
        self.versions.insert(name_of(object), version_of(object));
    }

    pub fn remove(&mut self, object: &Object) {
        self.versions.remove(&name_of(object));
    }

    /// Takes the names in a complete list: whatever it lacks is gone.
    pub fn retain(&mut self, present: &HashSet<u64>) {
        self.versions.retain(|name, _| present.contains(name));
        self.stored = HashSet::new();
    }

    /// Whether both have the same objects at the same versions, apart from those named in `except`.
    pub fn agrees_with(&self, other: &Self, except: &HashSet<u64>) -> bool {
        let names = self.versions.keys().chain(other.versions.keys());
        names
            .filter(|name| !except.contains(name))
            .all(|name| self.versions.get(name) == other.versions.get(name))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn object(name: &str, version: &str, status: &str, modified_at: &str) -> Object {
        let labels = json!({"status": status, "modifiedAt": modified_at});
        let metadata =
            json!({"name": name, "uid": "1", "resourceVersion": version, "labels": labels});
        serde_json::from_value(json!({"metadata": metadata})).unwrap()
    }

    fn deployed(name: &str, version: &str) -> Object {
        object(name, version, "deployed", "100")
    }

    fn inventory(objects: &[Object]) -> Inventory {
        let mut inventory = Inventory::default();
        objects.iter().for_each(|object| inventory.insert(object));
        inventory
    }

    #[test]
    fn another_write_under_the_same_resource_version_is_told_by_its_labels() {
        let inventory = inventory(&[object("a", "7", "deployed", "100")]);
        assert!(inventory.has(&object("a", "7", "deployed", "100")));
        assert!(!inventory.has(&object("a", "7", "failed", "100")));
        assert!(!inventory.has(&object("a", "7", "deployed", "200")));
    }

    #[test]
    fn an_object_that_returns_to_what_the_store_once_had_is_sent_again() {
        let [changed, deleted] = [deployed("a", "7"), deployed("b", "8")];
        let mut inventory = Inventory::new([version_of(&changed), version_of(&deleted)].into());
        assert!(inventory.has(&changed) && inventory.has(&deleted));

        inventory.insert(&deployed("a", "9"));
        assert!(!inventory.has(&changed));
        inventory.retain(&[name_of(&changed)].into());
        assert!(!inventory.has(&deleted));
    }

    #[test]
    fn any_difference_counts_unless_it_is_excepted() {
        let ours = inventory(&[deployed("a", "7"), deployed("b", "8")]);
        assert!(ours.agrees_with(&ours, &HashSet::new()));
        for (theirs, differing) in [
            (vec![deployed("a", "7")], "b"),
            (vec![deployed("a", "7"), deployed("b", "9")], "b"),
            (vec![deployed("a", "7"), deployed("b", "8"), deployed("c", "9")], "c"),
        ] {
            let except = |name: &str| [name_of(&deployed(name, ""))].into();
            assert!(ours.agrees_with(&inventory(&theirs), &except(differing)));
            assert!(!ours.agrees_with(&inventory(&theirs), &except("a")));
        }
    }
}
