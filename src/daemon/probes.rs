//! `/metrics`, `/livez` and `/readyz`. None of them serves a value or asks the API server.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;

use crate::logbook::Logbook;
use crate::metrics;
use crate::recorder::{Health, Recorder};
use crate::server::{Limits, Server};
use crate::store::{Archive, Gauges, Store};

/// Scrapers and kubelets ask as soon as they have connected.
const LIMITS: Limits =
    Limits { connections: 128, opening: Duration::from_secs(2), exchange: Duration::from_mins(1) };

/// Each takes a plan, and a scrape must stay quick when a whole fleet pages.
const MOST_ALERT_TEXTS: usize = 50;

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

pub fn server(backend: Backend, logbook: Logbook) -> Server {
    let router = Router::new()
        .route("/metrics", get(move |backend| scrape(backend, logbook)))
        .route("/livez", get(async || "ok\n"))
        .route("/readyz", get(ready))
        .with_state(backend);
    Server::new(router, LIMITS)
}

/// If the database cannot be read, the scrape fails: a page without the findings would resolve
/// their alerts. An archive's server exports none, since each cluster pages for itself.
async fn scrape(State(Backend { database, health }): State<Backend>, logbook: Logbook) -> Response {
    let page = async {
        let gauges = match database {
            Database::Own(store) => Some(store.gauges().await?),
            Database::Archive(_) => None,
        };
        let ids: Vec<_> = gauges.iter().flat_map(Gauges::paging).take(MOST_ALERT_TEXTS).collect();
        let mut paging = Vec::new();
        // An alert with a shorter text is better than none.
        if !ids.is_empty() {
            match logbook.findings_with_ids(&ids).await {
                Ok(findings) => paging = findings,
                Err(error) => tracing::error!("cannot word the alerts: {error}"),
            }
        }
        anyhow::Ok(metrics::render(gauges.as_ref(), &paging, &health)?)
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
