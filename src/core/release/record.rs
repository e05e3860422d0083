//! One revision of a release, as Helm recorded it.

use std::sync::{Arc, OnceLock};

use base64::Engine;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Manifest, RawRecord, Resource, Status, Unreadable, base64};
use crate::template::is_snippet;
use crate::values::{NullRules, Tree, Value, coalesce, null_as_empty};

/// It has no `Debug`, so that its values cannot be logged.
#[derive(Clone)]
pub struct Record {
    pub name: String,
    /// Where the resources go. Under Flux, the record itself may be stored elsewhere.
    pub namespace: String,
    pub revision: u32,
    /// The same for every revision of one installation.
    pub first_deployed: Timestamp,
    /// By the client's clock.
    pub last_deployed: Timestamp,
    pub uninstalled_at: Option<Timestamp>,
    pub status: Status,
    pub description: String,
    pub chart: Arc<Chart>,
    /// Helm's `config`.
    pub supplied: Tree,
    pub manifest: Manifest,
    pub hooks: Vec<Manifest>,
    pub null_rules: NullRules,
}

impl Record {
    pub fn parse(json: &[u8]) -> Result<Self, Unreadable> {
        RawRecord::new(json)?.0.record()
    }

    /// The namespace that the policy and the alerts go by. Not every writer names one.
    pub fn runs_in<'a>(&'a self, stored_in: &'a str) -> &'a str {
        if self.namespace.is_empty() { stored_in } else { &self.namespace }
    }

    /// The trees that hold what the user wrote.
    pub fn users_values(&self) -> impl Iterator<Item = &Tree> {
        std::iter::once(&self.supplied)
            .chain(self.chart.has_values_files().then_some(&*self.chart.values))
    }

    /// What `helm get values --all` prints.
    pub fn computed(&self) -> Tree {
        coalesce(&self.supplied, &self.chart.values, self.null_rules)
    }

    /// Whether Helm is writing this at `now`, rather than someone restoring it. The margin is for
    /// slow clocks.
    pub fn is_new_at(&self, now: Timestamp) -> bool {
        self.status.is_pending()
            && now.duration_since(self.last_deployed) < SignedDuration::from_hours(1)
    }

    /// The names of the release, its namespace and its chart.
    pub fn own_names(&self) -> [&str; 3] {
        [&self.name, &self.namespace, &self.chart.metadata.name]
    }

    /// Those of the hooks, and the release's own.
    pub fn manifests(&self) -> impl Iterator<Item = &Manifest> {
        self.hooks.iter().chain([&self.manifest])
    }

    /// Saves parsing again what the revision before rendered too.
    pub fn follow(&self, earlier: &Self) {
        self.manifest.follow(&earlier.manifest);
        self.hooks.iter().zip(&earlier.hooks).for_each(|(hook, earlier)| hook.follow(earlier));
    }

    /// A generous estimate of the memory that those of its resources take, once they are parsed,
    /// which no other record has.
    pub fn unshared_resource_bytes(&self) -> usize {
        let documents = self.manifests().flat_map(Manifest::documents);
        documents.filter(|it| !it.is_shared()).map(|it| super::yaml_size::tree_bytes(it.text)).sum()
    }

    /// The resources that its hooks write on an upgrade and leave in the cluster. A rollback does not
    /// put those back.
    pub fn lasting_hooks(&self) -> Vec<Resource> {
        let mut hooks: Vec<_> = self.hooks.iter().flat_map(Manifest::resources).collect();
        hooks.retain(|hook| {
            let says = |name: &str, word| {
                hook.body["metadata"]["annotations"][name]
                    .as_str()
                    .is_some_and(|it| it.contains(word))
            };
            says("helm.sh/hook", "-upgrade")
                && !says("helm.sh/hook-delete-policy", "hook-succeeded")
                && !["Job", "Pod"].contains(&hook.kind.as_str())
        });
        hooks
    }

    /// What the Secrets among its resources and hooks hold.
    pub fn secret_contents(&self) -> impl Iterator<Item = &str> {
        self.manifests().flat_map(Manifest::secret_contents).map(String::as_str)
    }

    /// Whether both rendered the very same resources and hooks.
    pub fn renders_as(&self, other: &Self) -> bool {
        self.manifest == other.manifest && self.hooks == other.hooks
    }
}

#[derive(Clone)]
pub struct Chart {
    pub metadata: Metadata,
    /// The defaults; but after `--reuse-values`, the computed values of the revision before, and
    /// under Flux its merged `valuesFiles`.
    pub values: Arc<Tree>,
    /// `values.schema.json` in base64, or empty.
    pub schema: String,
    /// Those of subcharts and library charts are never stored.
    pub templates: Vec<ChartFile>,
    pub files: Vec<ChartFile>,
    pub(super) derived: Derived,
}

/// What is worked out from a chart when it is first needed.
#[derive(Clone, Default)]
pub(super) struct Derived {
    digest: OnceLock<Digest>,
    values_digest: OnceLock<Digest>,
    templates_digest: OnceLock<Digest>,
    snippets: OnceLock<Vec<String>>,
}

impl Chart {
    /// Tells one chart from another, whatever `values` holds and wherever it was checked out.
    pub fn digest(&self) -> Digest {
        *self.derived.digest.get_or_init(|| {
            let head = [&self.metadata.name, self.plain_version(), &self.schema];
            digest_of_files(&head, self.templates.iter().chain(&self.files))
        })
    }

    /// That of its templates and its schema alone.
    pub fn templates_digest(&self) -> Digest {
        // Without the count, one text with NULs in it could pass for several files.
        let count = self.templates.len().to_string();
        let digest = || digest_of_files(&[&count, &self.schema], self.templates.iter());
        *self.derived.templates_digest.get_or_init(digest)
    }

    /// The files that could read values if `tpl` were handed them.
    pub fn snippets(&self) -> &[String] {
        let texts = self.files.iter().filter_map(ChartFile::text);
        self.derived.snippets.get_or_init(|| texts.filter(|text| is_snippet(text)).collect())
    }

    pub fn values_digest(&self) -> Digest {
        *self.derived.values_digest.get_or_init(|| digest_of(&self.values))
    }

    pub fn plain_version(&self) -> &str {
        plain_version(&self.metadata.version)
    }

    /// Set if Flux has merged `valuesFiles` into `values`. It then ends the version with `+3` or
    /// `+COMMIT.3`, the generation of the object that lists those files.
    pub fn values_files_generation(&self) -> Option<u32> {
        let (_, build) = self.metadata.version.split_once('+')?;
        let is_hash = |it: &str| it.len() >= 7 && it.bytes().all(|digit| digit.is_ascii_hexdigit());
        let generation = build.split_once('.').filter(|it| is_hash(it.0)).map_or(build, |it| it.1);
        generation.parse().ok().filter(|_| !is_hash(generation))
    }

    pub fn has_values_files(&self) -> bool {
        self.values_files_generation().is_some()
    }

    pub fn with_values(&self, values: Tree) -> Self {
        Self { values: values.into(), derived: Derived::default(), ..self.clone() }
    }

    /// The top-level keys that hold the values of enabled subcharts.
    pub fn subcharts(&self) -> impl Iterator<Item = &str> {
        self.metadata
            .dependencies
            .iter()
            .map(|dependency| dependency.alias.as_ref().unwrap_or(&dependency.name).as_str())
    }
}

fn digest_of_files<'a>(head: &[&'a str], files: impl Iterator<Item = &'a ChartFile>) -> Digest {
    let texts = head.iter().copied().chain(files.flat_map(|file| [&*file.name, &file.data]));
    let texts: Vec<_> = texts.flat_map(|text| [text, "\0"]).collect();
    // BLAKE3 is several times quicker on one long input than on many short ones.
    blake3::hash(texts.concat().as_bytes()).into()
}

/// Without the `+…`, where Flux puts a digest or a generation.
pub fn plain_version(version: &str) -> &str {
    version.split('+').next().unwrap_or_default()
}

/// `Chart.yaml`.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    pub name: String,
    pub version: String,
    pub app_version: String,
    /// Helm writes only texts here, but a record that holds anything else is still worth keeping.
    pub annotations: Value,
    /// A disabled dependency is missing here.
    #[serde(deserialize_with = "null_as_empty")]
    pub dependencies: Vec<Dependency>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Dependency {
    pub name: String,
    pub version: Value,
    pub alias: Option<String>,
    /// The paths of the values that switch it on or off, with commas between them.
    pub condition: Option<String>,
}

#[derive(Clone, PartialEq)]
pub struct ChartFile {
    pub name: String,
    /// In base64.
    pub data: String,
}

impl ChartFile {
    /// `None` for a binary file.
    pub fn text(&self) -> Option<String> {
        String::from_utf8(base64().decode(&self.data).ok()?).ok()
    }
}

/// Stands for some content in comparisons. It is not keyed, so it is only ever stored sealed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Digest(u64);

impl From<blake3::Hash> for Digest {
    fn from(hash: blake3::Hash) -> Self {
        Self(u64::from_le_bytes(std::array::from_fn(|position| hash.as_bytes()[position])))
    }
}

pub fn digest_of(content: &impl Serialize) -> Digest {
    blake3::hash(&serde_json::to_vec(content).expect("values serialize as JSON")).into()
}

#[cfg(test)]
mod tests {
    use crate::release::fixture::Fixture;

    #[test]
    fn a_schema_that_spells_out_templates_does_not_get_their_digest() {
        let real = Fixture::new(1).template("templates/a", "{{ .Values.a }}").record().chart;
        let spelled = format!("\0templates/a\0{}", real.templates[0].data);
        let other = Fixture::new(1).with("/chart/schema", spelled).record().chart;
        assert_ne!(real.templates_digest(), other.templates_digest());
    }
}
