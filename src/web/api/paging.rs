//! Lists in pages.
//!
//! A cursor holds a digest of the items before it. So pages that were followed to the end add up to
//! the list as it was at one moment, and a list that shifted meanwhile is refused instead of losing
//! or repeating an item.

use axum::http::{HeaderMap, HeaderValue, StatusCode};
use serde::{Deserialize, Serialize};

use crate::web::Problem;

pub const NEXT_CURSOR: &str = "next-cursor";
pub const TOTAL_COUNT: &str = "total-count";
pub const USUAL_PAGE: usize = 500;
pub const LARGEST_PAGE: usize = 10_000;

#[derive(Serialize, Deserialize)]
pub struct Paging {
    pub page_size: Option<usize>,
    pub cursor: Option<String>,
}

impl Paging {
    pub const FIELDS: [&str; 2] = ["page_size", "cursor"];

    /// Leaves one page of `list`, and gives the headers that tell of the rest.
    pub(super) fn paginate<T: Serialize>(&self, list: &mut Vec<T>) -> Result<HeaderMap, Problem> {
        let size = self.page_size.unwrap_or(USUAL_PAGE);
        if !(1..=LARGEST_PAGE).contains(&size) {
            return Err(Problem::bad_request(format!("page_size is 1 to {LARGEST_PAGE}")));
        }
        let start = self
            .cursor
            .as_deref()
            .map(|cursor| position(cursor, list))
            .transpose()?
            .unwrap_or_default();
        let mut headers = HeaderMap::new();
        headers.insert(TOTAL_COUNT, list.len().into());
        if start + size < list.len() {
            let next = cursor_after(&list[..start + size]);
            headers.insert(NEXT_CURSOR, HeaderValue::try_from(next).expect("a cursor is ASCII"));
        }
        list.truncate(start + size);
        list.drain(..start);
        Ok(headers)
    }
}

fn cursor_after(items: &[impl Serialize]) -> String {
    let mut digest = blake3::Hasher::new();
    serde_json::to_writer(std::io::BufWriter::new(&mut digest), items)
        .expect("answers serialize as JSON");
    format!("{}-{}", items.len(), &digest.finalize().to_hex()[..16])
}

fn position(cursor: &str, list: &[impl Serialize]) -> Result<usize, Problem> {
    let start = cursor.split_once('-').and_then(|(start, _)| start.parse().ok());
    let start = start.ok_or_else(|| {
        Problem::bad_request("a cursor is the Next-Cursor header of the page before")
    })?;
    match list.get(..start).is_some_and(|before| cursor_after(before) == cursor) {
        true => Ok(start),
        false => Err(Problem::new(
            StatusCode::CONFLICT,
            "the list has changed since its first page: start again",
        )),
    }
}
