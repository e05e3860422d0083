//! How our types are written in SQL.
//!
//! Many rows go in as one JSON array that the statement unfolds with `jsonb_each`: sqlx runs SQLite
//! on a thread of its own, and a statement per row would spend most of its time going there and
//! back.

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};
use sqlx::encode::IsNull;
use sqlx::error::BoxDynError;
use sqlx::{Database, Decode, Encode, Sqlite, Type};

/// A time as text of a fixed width. A row reads it with `#[sqlx(try_from = "Stamp")]`.
#[derive(Clone, Copy, Default)]
pub struct Stamp(pub Option<Timestamp>);

impl Stamp {
    pub fn now() -> Self {
        Timestamp::now().into()
    }

    pub fn text(self) -> Option<String> {
        self.0.map(|time| format!("{time:.9}"))
    }
}

impl From<Timestamp> for Stamp {
    fn from(time: Timestamp) -> Self {
        Self(Some(time))
    }
}

impl From<Stamp> for Option<Timestamp> {
    fn from(stamp: Stamp) -> Self {
        stamp.0
    }
}

impl TryFrom<Stamp> for Timestamp {
    type Error = sqlx::error::UnexpectedNullError;

    fn try_from(stamp: Stamp) -> Result<Self, Self::Error> {
        stamp.0.ok_or(sqlx::error::UnexpectedNullError)
    }
}

impl Serialize for Stamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.text().serialize(serializer)
    }
}

impl<DB: Database> Type<DB> for Stamp
where
    String: Type<DB>,
{
    fn type_info() -> DB::TypeInfo {
        String::type_info()
    }
}

impl Encode<'_, Sqlite> for Stamp {
    fn encode_by_ref(
        &self,
        buffer: &mut <Sqlite as Database>::ArgumentBuffer,
    ) -> Result<IsNull, BoxDynError> {
        Encode::<Sqlite>::encode(self.text(), buffer)
    }
}

impl<'r, DB: Database> Decode<'r, DB> for Stamp
where
    Option<&'r str>: Decode<'r, DB>,
{
    fn decode(value: DB::ValueRef<'r>) -> Result<Self, BoxDynError> {
        Ok(Self(Option::<&str>::decode(value)?.map(str::parse).transpose()?))
    }
}

/// PostgreSQL has no unsigned types. A row reads an `Option<u32>` with
/// `#[sqlx(try_from = "Number")]`.
#[derive(sqlx::Type)]
#[sqlx(transparent, no_pg_array)]
pub struct Number(Option<i64>);

impl TryFrom<Number> for Option<u32> {
    type Error = std::num::TryFromIntError;

    fn try_from(number: Number) -> Result<Self, Self::Error> {
        number.0.map(u32::try_from).transpose()
    }
}

/// JSON in a column of text, which sqlx's own `Json` does not read from PostgreSQL. Null reads as
/// `None`.
pub struct JsonText<T>(pub Option<T>);

impl<T, DB: Database> Type<DB> for JsonText<T>
where
    String: Type<DB>,
{
    fn type_info() -> DB::TypeInfo {
        String::type_info()
    }
}

impl<'r, T: DeserializeOwned, DB: Database> Decode<'r, DB> for JsonText<T>
where
    Option<&'r str>: Decode<'r, DB>,
{
    fn decode(value: DB::ValueRef<'r>) -> Result<Self, BoxDynError> {
        Ok(Self(Option::<&str>::decode(value)?.map(serde_json::from_str).transpose()?))
    }
}

impl<T> From<JsonText<T>> for Option<T> {
    fn from(json: JsonText<T>) -> Self {
        json.0
    }
}

impl From<JsonText<Self>> for crate::release::Labels {
    fn from(json: JsonText<Self>) -> Self {
        json.0.unwrap_or_default()
    }
}

impl<T> From<JsonText<Vec<T>>> for Vec<T> {
    fn from(json: JsonText<Self>) -> Self {
        json.0.unwrap_or_default()
    }
}

/// PostgreSQL's text cannot hold that character.
pub fn without_nul(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}

/// Any value as the JSON text that a column holds.
pub fn json_text(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("our types serialize as JSON")
}
