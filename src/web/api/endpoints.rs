//! The API's routes. An entry here gives a question its route, its place in the OpenAPI document,
//! and `--server`.

use axum::http::Method;
use axum::response::Response;

use super::paging::Paging;
use super::{Api, Endpoint};
use crate::logbook::*;
use crate::web::{Problem, Site};

macro_rules! endpoints {
    ($(
        #[doc = $summary:literal]
        $method:ident $name:literal: $question:ty => $schema:ty $(, in $pages:ident)?;
    )+) => {
        $(impl Endpoint for $question {
            const METHOD: Method = Method::$method;
            const NAME: &str = $name;
            const SUMMARY: &str = $summary;
            type Schema = $schema;
            $(endpoints!(@$pages);)?
        })+

        pub(super) fn all() -> Api {
            Api::default()$(.with::<$question>())+
        }
    };
    (@pages) => {
        const IS_PAGED: bool = true;
        fn append(answer: &mut Self::Answer, mut page: Self::Answer) {
            Self::list(answer).append(Self::list(&mut page));
        }
        async fn respond(&self, site: &Site, paging: &Paging) -> Result<Response, Problem> {
            paging.respond(site, self).await
        }
    };
}

endpoints! {
    /// Every cluster on record, and when it was last watched
    GET "clusters": Clusters => Vec<Cluster>, in pages;
    /// Every release on record
    GET "releases": Releases => Vec<Release>, in pages;
    /// Every revision of a release
    GET "history": History => Vec<Revision>, in pages;
    /// The values of one revision
    GET "values": Values => ValuesDocument;
    /// What differs between two revisions
    GET "diff": Diff => Comparison, in pages;
    /// Where each value of a revision comes from
    GET "blame": Blame => Attribution, in pages;
    /// What differs between the releases of one name
    GET "drift": Drift => DriftTable, in pages;
    /// Changes of values, across releases
    GET "changes": Changes => ChangeList, in pages;
    /// What happened, and who did it
    GET "events": Events => EventList, in pages;
    /// What is missing from the record
    GET "coverage": Coverage => Vec<Gap>, in pages;
    /// Values that undo a loss, unless a sensitive one is among them
    GET "recover-values": RecoverValues => Recovery;
    /// One SELECT on the views
    POST "query": Query => Rows;
    /// Findings, worst first
    GET "findings": Findings => Vec<Finding>, in pages;
    /// The releases whose latest revision has no verdict, and why
    GET "unjudged": Unjudged => Vec<UnjudgedRelease>, in pages;
    /// Acknowledge a finding, or take that back
    POST "ack": Acknowledge => Finding;
    /// What an upgrade would do, from Helm's dry run
    POST "check": Check => Forecast;
    /// The values of one revision, or one of them, without masks
    POST "reveal-values": RevealValues => Revealed;
    /// Values that undo a loss, the sensitive ones included
    POST "reveal-recovery": RevealRecovery => Recovery;
    /// The Secret of a revision, for `kubectl create`
    POST "export-secret": ExportSecret => Export;
}

/// Helm values, with the sensitive ones masked.
#[derive(utoipa::ToSchema)]
#[schema(value_type = Object)]
pub struct ValuesDocument(());

/// Helm values, or the one that `path` names.
#[derive(utoipa::ToSchema)]
#[schema(value_type = Value)]
pub struct Revealed(());
