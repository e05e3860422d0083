//! The logbook as one caller may use it. This is all that a handler gets.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use tokio::sync::Semaphore;

use super::Problem;
use crate::logbook::{Logbook, Question};
use crate::recorder::Health;

/// One fewer than the store has readers, so that a scrape never waits for a person.
const QUESTIONS_AT_ONCE: usize = 3;

/// What all callers share. Its logbook sees everything, so it never leaves this file.
pub struct Sites {
    logbook: Logbook,
    health: Arc<Health>,
    permits: Semaphore,
}

impl Sites {
    pub fn new(logbook: Logbook, health: Arc<Health>) -> Self {
        Self { logbook, health, permits: Semaphore::new(QUESTIONS_AT_ONCE) }
    }

    pub fn for_caller(self: &Arc<Self>, is_signed_in: bool) -> Site {
        Site { shared: self.clone(), is_signed_in }
    }
}

#[derive(Clone)]
pub struct Site {
    shared: Arc<Sites>,
    is_signed_in: bool,
}

impl Site {
    pub async fn ask<Q: Question>(&self, question: &Q) -> Result<Q::Answer, Problem> {
        let _permit = self.shared.permits.acquire().await;
        Ok(self.shared.logbook.ask(question).await?)
    }

    /// It covers every cluster, also those that the caller may not see, so a page names none from it.
    pub fn health(&self) -> &Health {
        &self.shared.health
    }

    pub fn is_signed_in(&self) -> bool {
        self.is_signed_in
    }
}

/// Only a request that has passed the access rules carries one.
impl<S: Sync> FromRequestParts<S> for Site {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let site = parts.extensions.get::<Self>().cloned();
        site.ok_or_else(|| Problem::new(StatusCode::UNAUTHORIZED, "sign in first"))
    }
}
