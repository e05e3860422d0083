//! The JSON API: each [`Endpoint`] is a question, whose fields are the query string of a GET or the
//! body of a POST.

mod endpoints;
mod openapi;
pub(super) mod paging;

use std::sync::Arc;

use axum::extract::{FromRequest, Query, Request};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Serialize;
use serde::de::DeserializeOwned;
use utoipa::ToSchema;

use self::openapi::Document;
use self::paging::Paging;
use super::{Problem, Site};
use crate::logbook::Question;
use crate::values::{Tree, Value};

pub const PREFIX: &str = "/api/v1";

/// A question that a daemon answers. The table in `endpoints.rs` implements this.
pub trait Endpoint:
    Question<Answer: Serialize + DeserializeOwned + Send>
    + Serialize
    + DeserializeOwned
    + ToSchema
    + Send
    + Sync
    + 'static
{
    const METHOD: Method;
    /// Its path below [`PREFIX`].
    const NAME: &str;
    const SUMMARY: &str;
    const IS_PAGED: bool = false;
    /// What describes the answer in the OpenAPI document.
    type Schema: ToSchema;

    /// Adds the list of a later page to an answer.
    fn append(_answer: &mut Self::Answer, _page: Self::Answer) {}

    fn respond(
        &self,
        site: &Site,
        _: &Paging,
    ) -> impl Future<Output = Result<Response, Problem>> + Send {
        async { Ok(Json(site.ask(self).await?).into_response()) }
    }
}

#[derive(Default)]
struct Api {
    router: Router,
    document: Document,
}

impl Api {
    fn with<E: Endpoint>(mut self) -> Self {
        let fields = Arc::new(self.document.describe::<E>());
        let handler = move |site, request| async move { answer::<E>(site, &fields, request).await };
        let route = if E::METHOD == Method::GET { get(handler) } else { post(handler) };
        let wrong_method =
            async || Problem::new(StatusCode::METHOD_NOT_ALLOWED, format!("use {}", E::METHOD));
        let path = format!("{PREFIX}/{}", E::NAME);
        Self { router: self.router.route(&path, route.fallback(wrong_method)), ..self }
    }
}

pub(super) fn router() -> Router {
    let Api { router, document } = endpoints::all();
    // As a tree it takes half a megabyte, in each copy of the router.
    let document = axum::body::Bytes::from(document.finish().to_string());
    let json = [(http::header::CONTENT_TYPE, "application/json")];
    router.route(&format!("{PREFIX}/openapi.json"), get((json, document)))
}

async fn answer<E: Endpoint>(
    site: Site,
    fields: &[String],
    request: Request,
) -> Result<Response, Problem> {
    let Query(paging) = Query::<Paging>::try_from_uri(request.uri())?;
    let Query(mut parameters) = Query::<Tree>::try_from_uri(request.uri())?;
    parameters.retain(|name, _| !(E::IS_PAGED && Paging::FIELDS.contains(&name.as_str())));
    let question: E = if E::METHOD == Method::GET {
        refuse_unknown(&parameters, fields)?;
        Query::try_from_uri(request.uri())?.0
    } else {
        if let Some(name) = parameters.keys().next() {
            return Err(Problem::bad_request(format!(
                "{name:?} is in the URL, but a POST takes a JSON body"
            )));
        }
        let Json(body) = Json::<Tree>::from_request(request, &()).await?;
        refuse_unknown(&body, fields)?;
        serde_json::from_value(Value::Object(body))
            .map_err(|error| Problem::bad_request(error.to_string()))?
    };
    question.respond(&site, &paging).await
}

/// A misspelled filter must not widen a question, nor a misspelled `reason` take an acknowledgement
/// back. serde cannot refuse unknown fields beside a flattened one.
fn refuse_unknown(given: &Tree, fields: &[String]) -> Result<(), Problem> {
    let Some(name) = given.keys().find(|name| !fields.contains(name)) else { return Ok(()) };
    Err(Problem::bad_request(format!("unknown field {name:?}: expected {}", fields.join(", "))))
}
