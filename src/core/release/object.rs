//! The Kubernetes object that carries a record, and the layers of encoding between the two.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::LazyLock;

use base64::Engine;
use flate2::bufread::GzDecoder;
use serde::Deserialize;

use super::limits::MOST_MEBIBYTES;
use super::{Record, Unreadable};
use crate::values::Value;
use crate::words::words;

words! {
    /// Where Helm keeps a release, in the words of `HELM_DRIVER`.
    pub enum Driver {
        Secret = "secret",
        ConfigMap = "configmap",
    }
}

impl Driver {
    pub const SECRET_TYPE: &str = "helm.sh/release.v1";

    /// The `kind` of its objects.
    pub fn kind(self) -> &'static str {
        match self {
            Self::Secret => "Secret",
            Self::ConfigMap => "ConfigMap",
        }
    }
}

pub type Labels = BTreeMap<String, String>;

/// The labels that Helm sets itself, and refuses in `--labels`.
pub const HELMS_LABELS: [&str; 6] =
    ["name", "owner", "status", "version", "createdAt", "modifiedAt"];

/// As much of a Secret or ConfigMap as matters here. It has no `Debug`, so that it cannot be
/// logged.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Object {
    /// Absent from the items of an API server's list.
    pub kind: Option<String>,
    #[serde(rename = "type")]
    pub secret_type: Option<String>,
    pub metadata: Metadata,
    pub data: Option<Data>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    pub name: String,
    pub namespace: String,
    pub uid: Option<String>,
    pub resource_version: Option<String>,
    pub labels: Option<Labels>,
    pub managed_fields: Option<Vec<Manager>>,
}

#[derive(Clone, Deserialize)]
pub struct Manager {
    pub manager: Option<String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Data {
    release: Value,
    /// The same from protobuf, without the base64 that JSON and YAML put around a Secret's data.
    #[serde(skip)]
    bare: Option<Vec<u8>>,
}

impl Data {
    /// The entry `release` just as Helm wrote it.
    pub fn bare(release: Vec<u8>) -> Self {
        Self { release: Value::Null, bare: Some(release) }
    }
}

/// A record's JSON, encoded as Helm does it.
pub fn pack(json: &[u8]) -> std::io::Result<String> {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    std::io::Write::write_all(&mut gzip, json)?;
    Ok(base64().encode(gzip.finish()?))
}

impl Object {
    fn label(&self, name: &str) -> Option<&str> {
        Some(self.metadata.labels.as_ref()?.get(name)?)
    }

    /// The status that its label gives, which takes no unpacking.
    pub fn labelled_status(&self) -> Option<super::Status> {
        self.label("status")?.to_owned().try_into().ok()
    }

    /// How Helm stored this object, or `None` if it is not Helm's. For objects that no selector has
    /// filtered.
    pub fn driver(&self) -> Option<Driver> {
        let owned = self.label("owner") == Some("helm");
        match (self.kind.as_deref(), self.secret_type.as_deref()) {
            (Some("Secret") | None, Some(Driver::SECRET_TYPE)) => Some(Driver::Secret),
            (Some("Secret"), None) if owned => Some(Driver::Secret),
            (Some("ConfigMap") | None, None) if owned => Some(Driver::ConfigMap),
            _ => None,
        }
    }

    /// The program that wrote the object, such as `helm` or `helm-controller`.
    pub fn client(&self) -> Option<&str> {
        self.clients().next()
    }

    /// That, and those that have updated it.
    pub fn clients(&self) -> impl Iterator<Item = &str> {
        self.metadata.managed_fields.iter().flatten().filter_map(|entry| entry.manager.as_deref())
    }

    /// Changes whenever the object does. A resource version may repeat in a cluster that was
    /// rebuilt, and with the same UID once etcd is restored: then only Helm's labels differ.
    pub fn version(&self) -> String {
        let Metadata { uid, resource_version, .. } = &self.metadata;
        let (status, modified_at) = (self.label("status"), self.label("modifiedAt"));
        let parts = [uid.as_deref(), resource_version.as_deref(), status, modified_at];
        parts.map(Option::unwrap_or_default).join("/")
    }

    fn packed(&self) -> Option<&[u8]> {
        let Data { release, bare } = self.data.as_ref()?;
        bare.as_deref().or(release.as_str().map(str::as_bytes)).filter(|text| !text.is_empty())
    }

    pub fn packed_size(&self) -> usize {
        self.packed().map_or(0, <[u8]>::len)
    }

    /// What Kubernetes counts against its limit of 1 MiB: Helm's own base64, without the second
    /// layer that JSON and YAML put around a Secret's data.
    pub fn counted_size(&self, driver: Driver) -> usize {
        let text = self.packed().unwrap_or_default();
        let padding = text.iter().rev().take_while(|byte| **byte == b'=').count();
        if self.is_encoded_twice(driver) { (text.len() - padding) * 3 / 4 } else { text.len() }
    }

    fn is_encoded_twice(&self, driver: Driver) -> bool {
        driver == Driver::Secret && self.data.as_ref().is_some_and(|data| data.bare.is_none())
    }

    pub fn record(&self, driver: Driver) -> Result<Record, Unreadable> {
        Record::parse(&self.unpack(driver)?)
    }

    /// The record's JSON.
    pub fn unpack(&self, driver: Driver) -> Result<Vec<u8>, Unreadable> {
        self.unpack_within(driver, MOST_MEBIBYTES)
    }

    /// The same with a lower limit.
    pub fn unpack_within(&self, driver: Driver, mebibytes: usize) -> Result<Vec<u8>, Unreadable> {
        let (most, too_large) = (mebibytes << 20, Unreadable::Limit(mebibytes, "MiB"));
        if self.packed_size() >= most {
            return Err(too_large);
        }
        let mut bytes = decode(self.packed().ok_or(Unreadable::NoData)?)?;
        if self.is_encoded_twice(driver) {
            bytes = decode(&bytes)?;
        }
        // Helm reads a record without the gzip magic as plain JSON.
        if !bytes.starts_with(&[0x1f, 0x8b, 0x08]) {
            return Ok(bytes);
        }
        // gzip ends with the size. It may lie, but where it does not, the buffer never has to grow.
        let claimed = bytes.last_chunk().map_or(0, |size| u32::from_le_bytes(*size) as usize);
        let mut json = Vec::with_capacity(most.min(claimed));
        GzDecoder::new(bytes.as_slice())
            .take(most as u64)
            .read_to_end(&mut json)
            .map_err(|_| Unreadable::Gzip)?;
        if json.len() < most { Ok(json) } else { Err(too_large) }
    }
}

/// Go's decoder skips line breaks, so Helm reads a record that `base64` has wrapped.
fn decode(text: &[u8]) -> Result<Vec<u8>, Unreadable> {
    let unwrapped =
        || text.iter().copied().filter(|byte| !matches!(byte, b'\r' | b'\n')).collect::<Vec<_>>();
    base64().decode(text).or_else(|_| base64().decode(unwrapped())).map_err(|_| Unreadable::Base64)
}

/// Standard padded base64, with SIMD where the crate has it.
pub fn base64() -> &'static impl Engine {
    use base64::engine::general_purpose::PAD;
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    static ENGINE: LazyLock<base64::engine::Simd> =
        LazyLock::new(|| base64::engine::Simd::standard(PAD));
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    static ENGINE: LazyLock<base64::engine::GeneralPurpose> =
        LazyLock::new(|| base64::engine::GeneralPurpose::new(&base64::alphabet::STANDARD, PAD));
    &*ENGINE
}
