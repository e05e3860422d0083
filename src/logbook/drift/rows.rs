//! Laying what several releases run side by side, so that like stands beside like.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::compare::cells;
use super::{Aspect, DriftRow};
use crate::store::{Leaves, Revision};
use crate::values::{ENTRY_NAMES, Path, Value, is_empty_map};

/// What one release runs.
pub(super) struct Running {
    pub revision: Revision,
    pub leaves: Leaves,
    /// The resource, name and image of each container.
    pub images: Vec<[String; 3]>,
    /// The same for releases whose masks can be compared.
    pub key: usize,
    /// The same for the masks in images, which stay as they were made.
    pub image_key: usize,
}

/// The rows in which the `columns` are not all the same.
pub(super) fn all(columns: &[Running]) -> Vec<DriftRow> {
    let mut table = Table { columns, rows: Vec::new() };
    table.charts();
    table.images();
    let paths: BTreeSet<_> = columns.iter().flat_map(|column| column.leaves.keys()).collect();
    paths.into_iter().for_each(|path| table.value(path));
    table.rows
}

struct Table<'a> {
    columns: &'a [Running],
    rows: Vec<DriftRow>,
}

impl Table<'_> {
    fn add<'v>(
        &mut self,
        aspect: Aspect,
        name: &str,
        entry: Option<&str>,
        values: impl IntoIterator<Item = &'v Value>,
    ) {
        let keys = self
            .columns
            .iter()
            .map(|it| if aspect == Aspect::Image { it.image_key } else { it.key });
        if let Some((differs, cells)) = cells(&values.into_iter().zip(keys).collect::<Vec<_>>()) {
            let (name, entry) = (name.into(), entry.map(Into::into));
            self.rows.push(DriftRow { aspect, name, entry, differs, cells });
        }
    }

    fn charts(&mut self) {
        type Field = fn(&Revision) -> &str;
        let fields: [(_, Field); 3] = [
            ("name", |revision| &revision.chart),
            ("version", |revision| &revision.chart_version),
            ("appVersion", |revision| &revision.app_version),
        ];
        for (name, field) in fields {
            let values: Vec<_> = self.columns.iter().map(|it| field(&it.revision).into()).collect();
            self.add(Aspect::Chart, name, None, &values);
        }
    }

    /// A chart may name a resource after the namespace or the revision. So those that not every
    /// release has go by their kind.
    fn images(&mut self) {
        let resources: Vec<HashSet<_>> = (self.columns.iter())
            .map(|column| column.images.iter().map(|[resource, ..]| resource).collect())
            .collect();
        let mut containers = BTreeMap::new();
        for (position, column) in self.columns.iter().enumerate() {
            for [resource, container, image] in &column.images {
                let is_everywhere = resources.iter().all(|names| names.contains(resource));
                let name = match resource.split_once('/') {
                    Some((kind, _)) if !is_everywhere => format!("{kind}/*"),
                    _ => resource.clone(),
                };
                let no_images = || vec![BTreeSet::new(); self.columns.len()];
                containers.entry((name, container)).or_insert_with(no_images)[position]
                    .insert(image.as_str());
            }
        }
        let cell = |images: BTreeSet<&str>| match images.len() {
            0 | 1 => images.first().copied().into(),
            _ => Value::from_iter(images),
        };
        for ((resource, container), images) in containers {
            let values: Vec<_> = images.into_iter().map(cell).collect();
            self.add(Aspect::Image, &resource, Some(container), &values);
        }
    }

    /// Null, `{}` and absent count as one, as in a diff of computed values.
    fn value(&mut self, path: &Path) {
        let values: Vec<_> = (self.columns.iter())
            .map(|column| column.leaves.get(path).and_then(|(_, leaf)| leaf.computed.as_ref()))
            .map(|value| value.filter(|value| !is_empty_map(value)).unwrap_or(&Value::Null))
            .collect();
        let path = path.to_string();
        match ENTRY_NAMES.into_iter().find_map(|field| named_lists(&values, field)) {
            Some(lists) => self.entries(&path, &lists),
            None => self.add(Aspect::Value, &path, None, values),
        }
    }

    fn entries(&mut self, path: &str, lists: &[NamedList]) {
        let names: BTreeSet<_> = lists.iter().flat_map(|list| &list.order).collect();
        for name in names {
            let entries = lists.iter().map(|list| *list.entries.get(name).unwrap_or(&&Value::Null));
            self.add(Aspect::Value, path, Some(name), entries);
        }

        // An entry that some lack has its own row, and must not also read as another order.
        let filled = || lists.iter().filter(|list| !list.order.is_empty());
        let is_shared = |name: &&str| filled().all(|list| list.entries.contains_key(name));
        let order = |list: &NamedList| list.order.iter().copied().filter(is_shared).collect();
        if filled().map(order).collect::<HashSet<Value>>().len() > 1 {
            self.add(Aspect::Order, path, None, &lists.iter().map(order).collect::<Vec<_>>());
        }
    }
}

#[derive(Default)]
struct NamedList<'a> {
    order: Vec<&'a str>,
    entries: HashMap<&'a str, &'a Value>,
}

/// `None` unless each value is absent or a list in which `field` tells the entries apart, and some
/// list has an entry.
fn named_lists<'a>(values: &[&'a Value], field: &str) -> Option<Vec<NamedList<'a>>> {
    let read = |value: &&'a Value| {
        let mut list = NamedList::default();
        if value.is_null() {
            return Some(list);
        }
        for entry in value.as_array()? {
            let name = entry[field].as_str().filter(|_| !crate::mask::holds_mask(&entry[field]))?;
            list.order.push(name);
            list.entries.insert(name, entry);
        }
        (list.entries.len() == list.order.len()).then_some(list)
    };
    let lists = values.iter().map(read).collect::<Option<Vec<_>>>()?;
    lists.iter().any(|list| !list.order.is_empty()).then_some(lists)
}
