//! A record's JSON with its large fields located but not yet parsed.

use std::ops::Range;
use std::sync::Arc;

use base64::Engine;
use jiff::Timestamp;
use memchr::memmem;
use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::in_use::InUse;
use super::limits::{Estimate, MOST_MEBIBYTES, MOST_RESOURCES};
use super::record::{Chart, ChartFile, Metadata, Record};
use super::status::with_rollback_target;
use super::yaml_size::tree_bytes;
use super::{Manifest, Size, Status, Unreadable, base64};
use crate::values::{NullRules, Tree};

type Raw<'a> = Option<&'a RawValue>;

const LONGEST_NAME: usize = 253;

pub struct RawRecord<'a> {
    json: &'a [u8],
    top: Top<'a>,
    info: Info<'a>,
    chart: ChartFields<'a>,
    manifest: Manifest,
    hooks: Vec<Manifest>,
}

/// The stretch of the JSON that the chart takes up, which other revisions tend to share.
pub struct ChartSpan {
    pub range: Range<usize>,
    /// Where its files stand, in base64, in the order of the JSON.
    pub files: Vec<Range<usize>>,
}

#[derive(Deserialize)]
struct Top<'a> {
    #[serde(borrow)]
    name: Raw<'a>,
    namespace: Raw<'a>,
    version: Raw<'a>,
    info: Raw<'a>,
    /// Most of the record, so it is gone through once only.
    #[serde(default, deserialize_with = "chart_fields")]
    chart: Option<ChartFields<'a>>,
    config: Raw<'a>,
    manifest: Raw<'a>,
    hooks: Raw<'a>,
    apply_method: Raw<'a>,
}

#[derive(Deserialize)]
struct Info<'a> {
    #[serde(borrow)]
    first_deployed: Raw<'a>,
    last_deployed: Raw<'a>,
    deleted: Raw<'a>,
    status: Raw<'a>,
    description: Raw<'a>,
    rollback_revision: Raw<'a>,
}

#[derive(Deserialize)]
struct ChartFields<'a> {
    #[serde(borrow)]
    metadata: Raw<'a>,
    values: Raw<'a>,
    schema: Raw<'a>,
    templates: Option<Vec<File<'a>>>,
    files: Option<Vec<File<'a>>>,
}

#[derive(Deserialize)]
struct File<'a> {
    name: String,
    #[serde(borrow)]
    data: Raw<'a>,
}

#[derive(Deserialize)]
struct Hook {
    manifest: Option<String>,
}

impl<'a> RawRecord<'a> {
    pub fn new(json: &'a [u8]) -> Result<(Self, Size), Unreadable> {
        if json.len() >= MOST_MEBIBYTES << 20 {
            return Err(Unreadable::Limit(MOST_MEBIBYTES, "MiB"));
        }
        let estimate = Estimate::of_shape(json)?;
        let raw = Self::without_limits(json)?;
        if memmem::find_iter(raw.manifest.text().as_bytes(), "\n---\n").count() > MOST_RESOURCES {
            return Err(Unreadable::Limit(MOST_RESOURCES, "resources"));
        }
        let size = raw.size(estimate)?;
        Ok((raw, size))
    }

    fn size(&self, mut estimate: Estimate) -> Result<Size, Unreadable> {
        let Self { top, info, chart, manifest, hooks, .. } = self;
        for texts in [top.config, chart.values, info.description] {
            estimate.add_texts(text_of(texts))?;
        }
        for manifest in hooks.iter().chain([manifest]) {
            estimate.manifest += tree_bytes(manifest.text());
        }
        let decoded = |raw| base64().decode(base64_text(raw, "").ok()?).ok();
        for file in chart.templates.iter().chain(&chart.files).flatten() {
            estimate.add_file(&decoded(file.data).unwrap_or_default());
        }
        estimate.add_schema(&decoded(chart.schema).unwrap_or_default());
        estimate.check()
    }

    /// For a record that was accepted before, whatever the limits are now.
    pub fn without_limits(json: &'a [u8]) -> Result<Self, Unreadable> {
        let text = str::from_utf8(json).ok().filter(|_| is_object(json)).ok_or(Unreadable::Json)?;
        let mut top: Top = serde_json::from_str(text).map_err(|error| match error.is_data() {
            // The other fields take any type at this stage.
            true => Unreadable::Field("chart"),
            false => Unreadable::Json,
        })?;
        let chart = top.chart.take().ok_or(Unreadable::Field("chart"))?;
        let info = required(top.info.filter(|raw| is_object(raw.get().as_bytes())), "info")?;
        let manifest = Manifest::new(optional(top.manifest, "manifest")?);
        let hooks = optional::<Vec<Hook>>(top.hooks, "hooks")?.into_iter();
        let hooks = hooks.map(|hook| Manifest::new(hook.manifest.unwrap_or_default())).collect();
        Ok(Self { json, top, info, chart, manifest, hooks })
    }

    pub fn record(self) -> Result<Record, Unreadable> {
        let Self { top, info, chart, manifest, hooks, .. } = self;
        let name: String = required(top.name, "name")?;
        if name.is_empty() || name.len() > LONGEST_NAME {
            return Err(Unreadable::Field("name"));
        }
        let first_deployed = time(info.first_deployed, "info.first_deployed")?.unwrap_or_default();
        let status: String = optional(info.status, "info.status")?;
        Ok(Record {
            name,
            namespace: optional(top.namespace, "namespace")?,
            revision: required(top.version, "version")?,
            first_deployed,
            last_deployed: time(info.last_deployed, "info.last_deployed")?
                .unwrap_or(first_deployed),
            uninstalled_at: time(info.deleted, "info.deleted")?,
            status: status.try_into().unwrap_or(Status::Unknown),
            description: with_rollback_target(
                optional(info.description, "info.description")?,
                optional(info.rollback_revision, "info.rollback_revision").unwrap_or_default(),
            ),
            chart: chart.shared()?,
            supplied: optional(top.config, "config")?,
            manifest,
            hooks,
            null_rules: if top.apply_method.is_some() {
                NullRules::Helm4
            } else {
                NullRules::Helm3
            },
        })
    }

    pub fn chart_span(&self) -> ChartSpan {
        let ChartFields { metadata, values, schema, templates, files } = &self.chart;
        let encoded = templates.iter().chain(files).flatten().map(|file| file.data);
        let encoded: Vec<_> = encoded.chain([*schema]).flatten().collect();

        let all = || metadata.iter().chain(values).chain(&encoded).map(|raw| self.range(raw));
        let start = all().map(|range| range.start).min().unwrap_or(0);
        let range = start..all().map(|range| range.end).max().unwrap_or(0);

        let quoted = encoded.iter().filter(|raw| raw.get().starts_with('"'));
        let mut files: Vec<_> =
            quoted.map(|raw| self.range(raw)).map(|it| it.start + 1..it.end - 1).collect();
        files.sort_by_key(|file| file.start);
        ChartSpan { range, files }
    }

    fn range(&self, raw: &RawValue) -> Range<usize> {
        let start = raw.get().as_ptr().addr() - self.json.as_ptr().addr();
        start..start + raw.get().len()
    }
}

impl ChartFields<'_> {
    /// Many revisions have the same chart, and more have the same defaults.
    fn shared(&self) -> Result<Arc<Chart>, Unreadable> {
        static CHARTS: InUse<Chart> = InUse::new();
        CHARTS.get_or_parse(&self.source(), || self.parse())
    }

    fn parse(&self) -> Result<Chart, Unreadable> {
        static DEFAULTS: InUse<Tree> = InUse::new();
        let values = || optional(self.values, "chart.values");
        let files = |files: &Option<Vec<File>>, field| -> Result<Vec<ChartFile>, Unreadable> {
            let parse = |file: &File| {
                Ok(ChartFile { name: file.name.clone(), data: base64_text(file.data, field)? })
            };
            files.iter().flatten().map(parse).collect()
        };
        Ok(Chart {
            metadata: optional::<Metadata>(self.metadata, "chart.metadata")?,
            values: DEFAULTS.get_or_parse(text_of(self.values).as_bytes(), values)?,
            schema: base64_text(self.schema, "chart.schema")?,
            templates: files(&self.templates, "chart.templates")?,
            files: files(&self.files, "chart.files")?,
            derived: Default::default(),
        })
    }

    /// All that [`Self::parse`] reads. That leaves out the files' times, which change with each
    /// checkout.
    fn source(&self) -> Vec<u8> {
        let mut texts = [self.metadata, self.values, self.schema].map(text_of).to_vec();
        for files in [&self.templates, &self.files] {
            texts.extend(files.iter().flatten().flat_map(|file| [&*file.name, text_of(file.data)]));
            texts.push("");
        }
        let mut joined = Vec::with_capacity(texts.iter().map(|text| text.len() + 8).sum());
        for text in texts {
            joined.extend(text.len().to_le_bytes());
            joined.extend(text.as_bytes());
        }
        joined
    }
}

fn text_of(raw: Raw<'_>) -> &str {
    raw.map_or("null", RawValue::get)
}

/// serde would also read a struct from a list.
fn is_object(json: &[u8]) -> bool {
    json.trim_ascii_start().starts_with(b"{")
}

/// As derived, except that an array is not taken for the fields in their order.
fn chart_fields<'de: 'a, 'a, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<ChartFields<'a>>, D::Error> {
    struct Fields;
    impl<'de> Visitor<'de> for Fields {
        type Value = ChartFields<'de>;

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("a chart")
        }

        fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
            ChartFields::deserialize(MapAccessDeserializer::new(map))
        }
    }
    deserializer.deserialize_map(Fields).map(Some)
}

/// Drops serde's own message, which quotes the value.
fn required<'a, T: Deserialize<'a>>(raw: Raw<'a>, field: &'static str) -> Result<T, Unreadable> {
    // Even to make that message would copy a long text twice over.
    let may_fit =
        |raw: &&RawValue| !raw.get().starts_with('"') || serde_json::from_str::<T>(r#""""#).is_ok();
    raw.filter(may_fit)
        .and_then(|raw| serde_json::from_str(raw.get()).ok())
        .ok_or(Unreadable::Field(field))
}

fn optional<'a, T: Deserialize<'a> + Default>(
    raw: Raw<'a>,
    field: &'static str,
) -> Result<T, Unreadable> {
    raw.map_or_else(|| Ok(T::default()), |_| required(raw, field))
}

/// Chart files are most of a record. Base64 has nothing to unescape, so they need no second scan.
fn base64_text(raw: Raw<'_>, field: &'static str) -> Result<String, Unreadable> {
    match raw.and_then(|raw| raw.get().strip_prefix('"')?.strip_suffix('"')) {
        Some(text) if memchr::memchr(b'\\', text.as_bytes()).is_none() => Ok(text.into()),
        _ => optional(raw, field),
    }
}

/// Go's zero time is `""` in Helm 3, and absent or in the year 1 in Helm 4.
fn time(raw: Raw<'_>, field: &'static str) -> Result<Option<Timestamp>, Unreadable> {
    let text: String = optional(raw, field)?;
    if text.is_empty() {
        return Ok(None);
    }
    let time: Timestamp = text.parse().map_err(|_| Unreadable::Field(field))?;
    Ok(Some(time).filter(|&time| time > Timestamp::UNIX_EPOCH))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::json;

    use super::*;
    use crate::release::fixture::Fixture;
    use crate::values::Value;

    fn parse_with(pointer: &str, value: Value) -> Result<Record, Unreadable> {
        let mut json = Fixture::new(1).json();
        *json.pointer_mut(pointer).unwrap() = value;
        Record::parse(json.to_string().as_bytes())
    }

    #[rstest]
    #[case("/config", json!("hunter2"), "config")]
    #[case("/config", json!([]), "config")]
    #[case("/version", json!("1"), "version")]
    #[case("/name", json!(""), "name")]
    #[case("/chart", json!(null), "chart")]
    #[case("/chart/values", json!(7), "chart.values")]
    #[case("/info/last_deployed", json!("Monday"), "info.last_deployed")]
    fn a_field_of_the_wrong_type_is_named(
        #[case] pointer: &str,
        #[case] value: Value,
        #[case] field: &'static str,
    ) {
        assert_eq!(parse_with(pointer, value).err(), Some(Unreadable::Field(field)));
    }

    #[rstest]
    fn the_fields_of_a_chart_may_be_null(
        #[values("metadata", "values", "templates", "files", "schema")] field: &str,
    ) {
        assert!(parse_with(&format!("/chart/{field}"), Value::Null).is_ok());
    }

    #[rstest]
    fn a_zero_time_falls_back_to_the_time_of_installation(
        #[values(json!(""), json!("0001-01-01T00:00:00Z"), json!(null))] zero: Value,
    ) {
        let record = parse_with("/info/last_deployed", zero).unwrap();
        assert_eq!(record.last_deployed, record.first_deployed);
    }
}
