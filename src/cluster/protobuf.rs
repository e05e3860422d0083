//! Lists in Kubernetes' protobuf, which the API server writes in a third of the time of JSON.
//!
//! A body is four magic bytes and a `runtime.Unknown` that holds the list. The numbers of the
//! fields are those in the `generated.proto` files of `k8s.io/api` and `k8s.io/apimachinery`, and
//! are the same for Secrets and ConfigMaps.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};

use http::header::{ACCEPT, CONTENT_TYPE, HeaderValue};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ListMeta;
use kube::core::Status;
use prost::Message;
use prost::bytes::Bytes;
use tokio::io::{AsyncRead, AsyncReadExt};

use super::splitter::MOST_MEBIBYTES;
use crate::release::{Data, Labels, Manager, Metadata, Object};

const MAGIC: [u8; 4] = *b"k8s\0";
const ENVELOPE_CONTENT: u64 = 2;
const LIST_METADATA: u64 = 1;
const LIST_ITEM: u64 = 2;

#[derive(Message)]
struct Envelope {
    #[prost(message, required, tag = "2")]
    content: Failure,
}

#[derive(Message)]
struct Failure {
    #[prost(message, optional, tag = "1")]
    metadata: Option<Page>,
    #[prost(string, tag = "3")]
    message: String,
}

#[derive(Message)]
struct Page {
    #[prost(string, optional, tag = "2")]
    resource_version: Option<String>,
    #[prost(string, optional, tag = "3")]
    next: Option<String>,
}

#[derive(Message)]
#[prost(skip_debug)]
struct Item {
    #[prost(message, required, tag = "1")]
    metadata: ItemMetadata,
    #[prost(btree_map = "string, bytes", tag = "2")]
    data: BTreeMap<String, Vec<u8>>,
}

#[derive(Message)]
struct ItemMetadata {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(string, tag = "3")]
    namespace: String,
    #[prost(string, optional, tag = "5")]
    uid: Option<String>,
    #[prost(string, optional, tag = "6")]
    resource_version: Option<String>,
    #[prost(btree_map = "string, string", tag = "11")]
    labels: Labels,
    #[prost(message, repeated, tag = "17")]
    managed_fields: Vec<ManagedFields>,
}

#[derive(Message)]
struct ManagedFields {
    #[prost(string, tag = "1")]
    manager: String,
}

/// Asks for protobuf. A proxy or another implementation of the API may answer in JSON all the same.
pub fn prefer<B>(mut request: http::Request<B>) -> http::Request<B> {
    let types = HeaderValue::from_static("application/vnd.kubernetes.protobuf, application/json");
    request.headers_mut().insert(ACCEPT, types);
    request
}

pub fn is_in<B>(response: &http::Response<B>) -> bool {
    let content_type = response.headers().get(CONTENT_TYPE);
    content_type
        .is_some_and(|name| name.as_bytes().starts_with(b"application/vnd.kubernetes.protobuf"))
}

/// What the body of a refusal says.
pub fn status(body: &[u8]) -> Option<Status> {
    let envelope = Envelope::decode(body.strip_prefix(&MAGIC)?).ok()?;
    let Failure { metadata, message } = envelope.content;
    Some(Status { metadata: metadata.map(Into::into), ..Status::failure(&message, "") })
}

/// Hands each item to `each` as soon as it has arrived. A list that is cut short is an error, even
/// between two items.
pub async fn read_list<F: Future<Output = ()>>(
    mut body: impl AsyncRead + Unpin,
    each: &mut impl FnMut(Object) -> F,
) -> io::Result<ListMeta> {
    if body.read_u32().await?.to_be_bytes() != MAGIC {
        return Err(ErrorKind::InvalidData.into());
    }
    let length = loop {
        match field(&mut body).await? {
            (ENVELOPE_CONTENT, length) => break length,
            (_, length) => _ = content(&mut body, length).await?,
        }
    };
    let (mut list, mut page) = ((&mut body).take(length), Page::default());
    while list.limit() > 0 {
        let (number, length) = field(&mut list).await?;
        let content = content(&mut list, length).await?;
        match number {
            LIST_METADATA => page = Page::decode(content)?,
            LIST_ITEM => each(Item::decode(content)?.into()).await,
            _ => {}
        }
    }
    // The connection serves the next page only if this one is read to its end.
    tokio::io::copy(&mut body, &mut tokio::io::sink()).await?;
    Ok(page.into())
}

/// The number and the length of the next field. The envelope and the list have no fields without a
/// length.
async fn field(body: &mut (impl AsyncRead + Unpin)) -> io::Result<(u64, u64)> {
    const HAS_LENGTH: u64 = 2;
    match varint(body).await? {
        key if key & 0b111 == HAS_LENGTH => Ok((key >> 3, varint(body).await?)),
        _ => Err(ErrorKind::InvalidData.into()),
    }
}

async fn varint(body: &mut (impl AsyncRead + Unpin)) -> io::Result<u64> {
    let mut number = 0;
    for shift in (0..u64::BITS).step_by(7) {
        let byte = body.read_u8().await?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(number);
        }
    }
    Err(ErrorKind::InvalidData.into())
}

async fn content(body: &mut (impl AsyncRead + Unpin), length: u64) -> io::Result<Bytes> {
    let length = usize::try_from(length).ok().filter(|&length| length <= MOST_MEBIBYTES << 20);
    let mut content = vec![0; length.ok_or(ErrorKind::InvalidData)?];
    body.read_exact(&mut content).await?;
    Ok(content.into())
}

impl From<Page> for ListMeta {
    fn from(Page { resource_version, next }: Page) -> Self {
        Self { resource_version, continue_: next, ..Self::default() }
    }
}

impl From<Item> for Object {
    fn from(Item { metadata, mut data }: Item) -> Self {
        let ItemMetadata { name, namespace, uid, resource_version, labels, managed_fields } =
            metadata;
        let managers = managed_fields.into_iter().map(|ManagedFields { manager }| Manager {
            manager: Some(manager).filter(|name| !name.is_empty()),
        });
        let (labels, managed_fields) = (Some(labels), Some(managers.collect()));
        Self {
            metadata: Metadata { name, namespace, uid, resource_version, labels, managed_fields },
            data: data.remove("release").map(Data::bare),
            ..Self::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn encoded(number: u64, content: &[u8]) -> Vec<u8> {
        let mut field = vec![(number << 3 | 2) as u8];
        prost::encode_length_delimiter(content.len(), &mut field).unwrap();
        [&field, content].concat()
    }

    async fn names(body: &[u8]) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        let mut note = |object: Object| {
            names.push(object.metadata.name);
            async {}
        };
        read_list(body, &mut note).await?;
        Ok(names)
    }

    #[tokio::test]
    async fn a_list_that_is_cut_short_anywhere_is_never_taken_for_a_shorter_one() {
        let item = |name: &str| encoded(LIST_ITEM, &encoded(1, &encoded(1, name.as_bytes())));
        let long_name = "b".repeat(200);
        let list =
            [encoded(LIST_METADATA, &encoded(2, b"7")), item("a"), item(&long_name)].concat();
        let body = [MAGIC.to_vec(), encoded(1, b"kind"), encoded(ENVELOPE_CONTENT, &list)].concat();

        assert_eq!(names(&body).await.unwrap(), ["a", &long_name]);
        for length in 0..body.len() {
            assert!(names(&body[..length]).await.is_err(), "cut at {length}");
        }
    }

    #[tokio::test]
    async fn an_item_past_the_limit_is_refused_unread() {
        let four_gibibytes = [0x12, 0x80, 0x80, 0x80, 0x80, 0x10];
        let body = [&MAGIC[..], &four_gibibytes, &four_gibibytes].concat();
        assert_eq!(names(&body).await.unwrap_err().kind(), ErrorKind::InvalidData);
    }
}
