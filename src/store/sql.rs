//! How our types are written in SQL.
//!
//! Many rows go in as one JSON array that the statement unfolds with `jsonb_each`: sqlx runs SQLite
//! on a thread of its own, and a statement per row would spend most of its time going there and
//! back.

use jiff::Timestamp;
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

    fn text(self) -> Option<String> {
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

impl Type<Sqlite> for Stamp {
    fn type_info() -> <Sqlite as Database>::TypeInfo {
        <str as Type<Sqlite>>::type_info()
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

impl<'r> Decode<'r, Sqlite> for Stamp {
    fn decode(value: <Sqlite as Database>::ValueRef<'r>) -> Result<Self, BoxDynError> {
        let text: Option<&str> = Decode::<Sqlite>::decode(value)?;
        Ok(Self(text.map(str::parse).transpose()?))
    }
}

/// Any value as the JSON text that a column holds.
pub fn json_text(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("our types serialize as JSON")
}
