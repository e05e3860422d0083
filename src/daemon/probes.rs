//! `/metrics`, `/livez` and `/readyz`. None of them serves a value or asks the API server.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;

use crate::metrics;
use crate::recorder::{Health, Recorder};
use crate::server::{Limits, Server};
use crate::store::Store;

/// Scrapers and kubelets ask as soon as they have connected.
const LIMITS: Limits =
    Limits { connections: 128, opening: Duration::from_secs(2), exchange: Duration::from_mins(1) };

type Sources = State<(Store, Arc<Health>)>;

pub fn server(recorder: &Recorder) -> Server {
    let router = Router::new()
        .route("/metrics", get(scrape))
        .route("/livez", get(async || "ok\n"))
        .route("/readyz", get(ready))
        .with_state((recorder.writer().store().clone(), recorder.health().clone()));
    Server::new(router, LIMITS)
}

/// If the database cannot be read, the scrape fails: a page without the findings would resolve
/// their alerts.
async fn scrape(State((store, health)): Sources) -> Response {
    let page = async { anyhow::Ok(metrics::render(&store.gauges().await?, &health)?) };
    match page.await {
        Ok(page) => ([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], page)
            .into_response(),
        Err(error) => {
            tracing::error!("cannot answer a scrape: {error:#}");
            (StatusCode::SERVICE_UNAVAILABLE, "the database cannot be read\n").into_response()
        }
    }
}

async fn ready(State((_, health)): Sources) -> (StatusCode, String) {
    match health.readiness() {
        Ok(()) => (StatusCode::OK, "ok\n".into()),
        Err(reason) => (StatusCode::SERVICE_UNAVAILABLE, format!("{reason}\n")),
    }
}
