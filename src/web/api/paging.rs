//! How a page of a list is asked for, and told of.

use axum::Json;
use axum::response::{AppendHeaders, IntoResponse, Response};
use serde::{Deserialize, Serialize};

use crate::logbook::{Listing, Page, PageOf, Paged};
use crate::web::{Problem, Site};

pub const NEXT_CURSOR: &str = "next-cursor";
pub const TOTAL_COUNT: &str = "total-count";
const UNJUDGED_COUNT: &str = "unjudged-count";
pub const USUAL_PAGE: usize = 500;
pub const LARGEST_PAGE: usize = 10_000;

#[derive(Serialize, Deserialize)]
pub struct Paging {
    pub page_size: Option<usize>,
    pub cursor: Option<String>,
}

impl Paging {
    pub const FIELDS: [&str; 2] = ["page_size", "cursor"];

    /// One page of the answer, with the headers that tell of the rest.
    pub(super) async fn respond(
        &self,
        site: &Site,
        question: &impl Listing<Answer: Serialize>,
    ) -> Result<Response, Problem> {
        let size = self.page_size.unwrap_or(USUAL_PAGE);
        if !(1..=LARGEST_PAGE).contains(&size) {
            return Err(Problem::bad_request(format!("page_size is 1 to {LARGEST_PAGE}")));
        }
        let page = Page { size, cursor: self.cursor.as_deref() };
        let Paged { answer, total, next } = site.ask(&PageOf(question, page)).await?;
        let next = AppendHeaders(next.map(|cursor| (NEXT_CURSOR, cursor)));
        let unjudged = match question.unjudged() {
            Some(unjudged) => Some((UNJUDGED_COUNT, site.ask(&unjudged).await?.len())),
            None => None,
        };
        let counts = AppendHeaders([(TOTAL_COUNT, total)].into_iter().chain(unjudged));
        Ok((counts, next, Json(answer)).into_response())
    }
}
