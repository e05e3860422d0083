//! The images that a revision's resources and hooks run.

use std::collections::HashMap;

use super::manifest::parse;
use super::{Manifest, Record};
use crate::values::Value;

#[derive(Clone, Debug, PartialEq)]
pub struct Container {
    /// `Kind/name`.
    pub resource: String,
    pub name: String,
    pub image: String,
}

/// Reads a release's records in turn, and parses only the documents that the last one lacked.
#[derive(Default)]
pub struct Containers(HashMap<blake3::Hash, Vec<Container>>);

impl Containers {
    pub fn of(&mut self, record: &Record) -> Vec<Container> {
        let mut before = std::mem::take(&mut self.0);
        let mut all = Vec::new();
        let documents = record.manifests().flat_map(Manifest::documents);
        for document in documents.filter(|document| may_have_containers(document)) {
            let digest = blake3::hash(document.as_bytes());
            let containers = before.remove(&digest).unwrap_or_else(|| read(document));
            all.extend(containers.iter().cloned());
            self.0.insert(digest, containers);
        }
        all
    }
}

fn may_have_containers(document: &str) -> bool {
    document.contains("ontainers") && document.contains("image") && !Manifest::is_schema(document)
}

fn read(document: &str) -> Vec<Container> {
    let mut containers = Vec::new();
    for resource in parse(document).into_iter().flatten() {
        find(&resource.body, &resource.to_string(), &mut containers);
    }
    containers
}

/// Custom resources keep their pods at any depth, but call the lists as Kubernetes does.
fn find(value: &Value, resource: &str, found: &mut Vec<Container>) {
    for (key, child) in value.as_object().into_iter().flatten() {
        let is_list = key == "containers" || key.ends_with("Containers");
        for entry in child.as_array().filter(|_| is_list).into_iter().flatten() {
            found.extend(entry["image"].as_str().map(|image| Container {
                resource: resource.into(),
                name: entry["name"].as_str().unwrap_or_default().into(),
                image: image.into(),
            }));
        }
        find(child, resource, found);
    }
    value.as_array().into_iter().flatten().for_each(|entry| find(entry, resource, found));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn containers_are_found_in_any_kind_at_any_depth() {
        let document = "
kind: Rollout
metadata: {name: web}
spec:
  pools:
  - template:
      initContainers: [{name: migrate, image: 'tools:2'}]
      containers: [{name: app, image: 'web:1'}, {name: patched}]
  image: not-a-container";
        let found = read(document);
        let found: Vec<_> = found.iter().map(|it| [&*it.resource, &it.name, &it.image]).collect();
        assert!(found.contains(&["Rollout/web", "migrate", "tools:2"]));
        assert!(found.contains(&["Rollout/web", "app", "web:1"]));
        assert_eq!(found.len(), 2);
    }
}
