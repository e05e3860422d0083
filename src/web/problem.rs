//! Why a request got no answer.

use std::error::Error;
use std::sync::Arc;

use axum::Json;
use axum::extract::rejection::{FormRejection, JsonRejection, PathRejection, QueryRejection};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};

use crate::logbook::LogbookError;
use crate::store::StoreError;

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema, thiserror::Error)]
#[error("{error}")]
pub struct Problem {
    #[serde(skip)]
    pub status: StatusCode,
    /// What happened and what to do next, as the command line says it.
    pub error: String,
    /// A page puts this in its own words, and links to the choices that it holds.
    #[serde(skip)]
    pub cause: Option<Arc<LogbookError>>,
}

impl Problem {
    pub fn new(status: StatusCode, error: impl Into<String>) -> Self {
        Self { status, error: error.into(), cause: None }
    }

    pub fn bad_request(error: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, error)
    }

    pub fn is_unauthorized(&self) -> bool {
        self.status == StatusCode::UNAUTHORIZED
    }
}

impl From<LogbookError> for Problem {
    fn from(error: LogbookError) -> Self {
        use LogbookError::*;
        let status = match error {
            NoRelease { .. }
            | NoCluster { .. }
            | NoClusterForContext { .. }
            | NoNamespace { .. }
            | NoRevision { .. }
            | NotDeployed { .. }
            | NoPath { .. }
            | NoFinding(_) => StatusCode::NOT_FOUND,
            Forbidden(_) => StatusCode::FORBIDDEN,
            ListChanged => StatusCode::CONFLICT,
            Store(StoreError::ArchiveDown(_)) => StatusCode::SERVICE_UNAVAILABLE,
            Store(_) => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::BAD_REQUEST,
        };
        let cause = Arc::new(error);
        let message = format!("{:#}", anyhow::Error::from(cause.clone()));
        if status.is_server_error() {
            tracing::error!("cannot answer a request: {message}");
        }
        Self { cause: Some(cause), ..Self::new(status, message) }
    }
}

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        LogbookError::from(error).into()
    }
}

impl From<askama::Error> for Problem {
    fn from(error: askama::Error) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, format!("cannot write this page: {error}"))
    }
}

macro_rules! from_rejections {
    ($($rejection:ty),+) => {$(
        impl From<$rejection> for Problem {
            fn from(rejection: $rejection) -> Self {
                // axum's own words speak of deserializing.
                let cause = rejection.source().map_or_else(|| rejection.body_text(), ToString::to_string);
                Self::new(rejection.status(), format!("cannot read the request: {cause}"))
            }
        }
    )+};
}

from_rejections!(FormRejection, JsonRejection, PathRejection, QueryRejection);

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let mut response = (self.status, Json(&self)).into_response();
        if self.is_unauthorized() {
            let scheme = HeaderValue::from_static("Bearer");
            response.headers_mut().insert(header::WWW_AUTHENTICATE, scheme);
        }
        // If a page was asked for, `apply_rules` makes one of it.
        response.extensions_mut().insert(self);
        response
    }
}
