//! The API's routes. An entry here gives a question its route, its place in the OpenAPI document,
//! and `--server`.

use axum::http::Method;

use super::{Api, Endpoint};
use crate::logbook::*;

macro_rules! endpoints {
    ($(
        #[doc = $summary:literal]
        $method:ident $name:literal: $question:ty => $schema:ty $(, pages of $item:ty $(: $field:ident)?)?;
    )+) => {
        $(impl Endpoint for $question {
            const METHOD: Method = Method::$method;
            const NAME: &str = $name;
            const SUMMARY: &str = $summary;
            type Schema = $schema;
            endpoints!(@list $($item $(, $field)?)?);
        })+

        pub(super) fn all() -> Api {
            Api::default()$(.with::<$question>())+
        }
    };
    (@list) => {
        const IS_PAGED: bool = false;
        type Item = ();
        fn list(_: &mut Self::Answer) -> Option<&mut Vec<()>> {
            None
        }
    };
    (@list $item:ty $(, $field:ident)?) => {
        const IS_PAGED: bool = true;
        type Item = $item;
        fn list(answer: &mut Self::Answer) -> Option<&mut Vec<$item>> {
            Some(&mut (*answer)$(.$field)?)
        }
    };
}

endpoints! {
    /// Every release on record
    GET "releases": Releases => Vec<Release>, pages of Release;
    /// Every revision of a release
    GET "history": History => Vec<Revision>, pages of Revision;
    /// The values of one revision
    GET "values": Values => ValuesDocument;
    /// What differs between two revisions
    GET "diff": Diff => Comparison, pages of Delta: differences;
    /// Where each value of a revision comes from
    GET "blame": Blame => Attribution, pages of Blamed: values;
    /// Changes of values, across releases
    GET "changes": Changes => Timeline, pages of ValueChange: changes;
    /// What is missing from the record
    GET "coverage": Coverage => Vec<Gap>, pages of Gap;
    /// Values that undo a loss, unless a sensitive one is among them
    GET "recover-values": RecoverValues => Recovery;
    /// One SELECT on the views
    POST "query": Query => Rows;
    /// Findings, worst first
    GET "findings": Findings => Vec<Finding>, pages of Finding;
    /// Acknowledge a finding, or take that back
    POST "ack": Acknowledge => Finding;
}

/// Helm values, with the sensitive ones masked.
#[derive(utoipa::ToSchema)]
#[schema(value_type = Object)]
pub struct ValuesDocument(());
