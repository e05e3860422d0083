//! The images that a revision's resources and hooks run.

use super::{Document, Manifest, Record};
use crate::values::Value;

#[derive(Clone, Debug, PartialEq)]
pub struct Container {
    /// `Kind/name`.
    pub resource: String,
    pub name: String,
    pub image: String,
}

impl Record {
    pub fn containers(&self) -> Vec<Container> {
        self.manifests().flat_map(read).collect()
    }
}

fn read(manifest: &Manifest) -> Vec<Container> {
    let may_have_containers = |Document { text, .. }: &Document| {
        text.contains("ontainers") && text.contains("image") && !Manifest::is_schema(text)
    };
    let documents = manifest.documents().filter(may_have_containers);
    let mut containers = Vec::new();
    for resource in documents.filter_map(Document::resources).flatten() {
        find(&resource.body, &resource.to_string(), &mut containers);
    }
    containers
}

/// Custom resources keep their pods at any depth, but call the lists as Kubernetes does.
fn find(value: &Value, resource: &str, found: &mut Vec<Container>) {
    let map = match value {
        Value::Object(map) => map,
        Value::Array(list) => return list.iter().for_each(|entry| find(entry, resource, found)),
        _ => return,
    };
    for (key, child) in map {
        if let Value::Array(list) = child
            && (key == "containers" || key.ends_with("Containers"))
        {
            found.extend(list.iter().filter_map(|entry| {
                let (image, name) = (entry["image"].as_str()?.into(), entry["name"].as_str());
                Some(Container {
                    resource: resource.into(),
                    name: name.unwrap_or_default().into(),
                    image,
                })
            }));
        }
        find(child, resource, found);
    }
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
        let found = read(&Manifest::new(document.into()));
        let found: Vec<_> = found.iter().map(|it| [&*it.resource, &it.name, &it.image]).collect();
        assert!(found.contains(&["Rollout/web", "migrate", "tools:2"]));
        assert!(found.contains(&["Rollout/web", "app", "web:1"]));
        assert_eq!(found.len(), 2);
    }
}
