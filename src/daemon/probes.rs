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
use crate::store::{Archive, Store};

/// Scrapers and kubelets ask as soon as they have connected.
const LIMITS: Limits =
    Limits { connections: 128, opening: Duration::from_secs(2), exchange: Duration::from_mins(1) };

/// What a daemon answers from.
#[derive(Clone)]
pub struct Backend {
    database: Database,
    pub(super) health: Arc<Health>,
}

#[derive(Clone)]
enum Database {
    Own(Store),
    Archive(Archive),
}

impl From<&Recorder> for Backend {
    fn from(recorder: &Recorder) -> Self {
        let store = recorder.writer().store().clone();
        Self { database: Database::Own(store), health: recorder.health().clone() }
    }
}

impl From<&Archive> for Backend {
    fn from(archive: &Archive) -> Self {
        let health = Arc::new(Health::without_recording());
        Self { database: Database::Archive(archive.clone()), health }
    }
}

pub fn server(backend: Backend) -> Server {
    let router = Router::new()
        .route("/metrics", get(scrape))
        .route("/livez", get(async || "ok\n"))
        .route("/readyz", get(ready))
        .with_state(backend);
    Server::new(router, LIMITS)
}

/// If the database cannot be read, the scrape fails: a page without the findings would resolve
/// their alerts. An archive's server exports none, since each cluster pages for itself.
async fn scrape(State(Backend { database, health }): State<Backend>) -> Response {
    let page = async {
        let gauges = match database {
            Database::Own(store) => Some(store.gauges().await?),
            Database::Archive(_) => None,
        };
        anyhow::Ok(metrics::render(gauges.as_ref(), &health)?)
    };
    match page.await {
        Ok(page) => ([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], page)
            .into_response(),
        Err(error) => {
            tracing::error!("cannot answer a scrape: {error:#}");
            (StatusCode::SERVICE_UNAVAILABLE, "the database cannot be read\n").into_response()
        }
    }
}

async fn ready(State(Backend { database, health }): State<Backend>) -> (StatusCode, String) {
    let readiness = match database {
        Database::Archive(archive) if !archive.is_reachable().await => {
            Err("the archive does not answer")
        }
        _ => health.readiness(),
    };
    match readiness {
        Ok(()) => (StatusCode::OK, "ok\n".into()),
        Err(reason) => (StatusCode::SERVICE_UNAVAILABLE, format!("{reason}\n")),
    }
}
