//! The logbook as one caller may use it. This is all that a handler gets.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use futures::FutureExt;
use tokio::sync::{Mutex, MutexGuard, Semaphore};

use super::auth::{Authenticator, Authority, Caller, Cookie, Method, Sessions};
use super::{AccessRules, Problem};
use crate::logbook::{Logbook, Namespace, Namespaces, Question, Visibility};
use crate::policy::Verb;
use crate::recorder::Health;
use crate::recovery::LogbookLocation;

/// One fewer than the store has readers, so that a scrape never waits for a person.
const QUESTIONS_AT_ONCE: usize = 3;

/// Who is let in, and to do what.
pub struct Admission {
    pub rules: AccessRules,
    pub authenticator: Authenticator,
    pub authority: Authority,
}

/// What all callers share, and the only way to a [`Site`].
pub struct Gate {
    pub admission: Admission,
    pub sessions: Sessions,
    /// It sees everything, so it never leaves this file.
    logbook: Logbook,
    health: Arc<Health>,
    permits: Semaphore,
    acknowledging: Mutex<()>,
}

impl Gate {
    pub fn new(logbook: Logbook, health: Arc<Health>, admission: Admission) -> Self {
        Self {
            admission,
            sessions: Sessions(logbook.clone()),
            logbook,
            health,
            permits: Semaphore::new(QUESTIONS_AT_ONCE),
            acknowledging: Mutex::default(),
        }
    }

    pub fn method(&self) -> &Method {
        &self.admission.authenticator.method
    }

    pub async fn admit(self: &Arc<Self>, headers: &HeaderMap) -> Result<Site, Problem> {
        let (caller, has_session) = match self.resume_session(headers).await? {
            Some(caller) => (caller, true),
            None => (self.admission.authenticator.identify_bearer(headers).await?, false),
        };
        let (gate, viewer) = (self.clone(), Viewer { has_session, ..Viewer::default() });
        let Caller::User(user) = &caller else {
            return Ok(Site { gate, logbook: self.logbook.clone(), caller, viewer });
        };
        let on_record = {
            let _permit = self.permits.acquire().await;
            self.logbook.ask(&Namespaces).await?
        };
        let visibility = self.admission.authority.visibility(user, &on_record).await?;
        let viewer = Viewer {
            user: Some(user.name().into()),
            sees_nothing: matches!(&visibility, Visibility::Only(seen) if seen.is_empty()),
            ..viewer
        };
        let daemon = LogbookLocation::Daemon {
            url: self.admission.rules.address(headers)?.to_string(),
            takes_kubeconfig_token: matches!(self.method(), Method::Kubernetes(_)),
            may_reveal: true,
        };
        let asker = (gate.clone(), user.clone());
        let may_reveal = Arc::new(move |place: Namespace| {
            let (gate, user) = asker.clone();
            // If the cluster cannot say, the command may still work.
            async move {
                gate.admission.authority.allows(&user, Verb::Reveal, &place).await.unwrap_or(true)
            }
            .boxed()
        });
        let logbook =
            self.logbook.for_caller(viewer.user.clone(), visibility).reached_at(daemon, may_reveal);
        Ok(Site { gate, logbook, caller, viewer })
    }

    async fn resume_session(&self, headers: &HeaderMap) -> Result<Option<Caller>, Problem> {
        let cookie = Cookie::session(headers);
        let Some(token) = self.sessions.token(&cookie).await? else { return Ok(None) };
        match self.admission.authenticator.identify(&token).await {
            Err(problem) if problem.is_unauthorized() => {
                self.sessions.end(&cookie).await?;
                Ok(None)
            }
            verdict => verdict.map(Some),
        }
    }
}

#[derive(Clone)]
pub struct Site {
    gate: Arc<Gate>,
    logbook: Logbook,
    caller: Caller,
    pub viewer: Viewer,
}

/// What a page says about its reader.
#[derive(Clone, Default)]
pub struct Viewer {
    pub user: Option<String>,
    pub has_session: bool,
    /// Then an empty page must not read as an all-clear.
    pub sees_nothing: bool,
}

impl Site {
    pub async fn ask<Q: Question>(&self, question: &Q) -> Result<Q::Answer, Problem> {
        let right = {
            let _permit = self.gate.permits.acquire().await;
            question.needs(&self.logbook).await?
        };
        if let Some((verb, place)) = right
            && !self.may(verb, &place).await?
        {
            return Err(self.refusal(verb, &place));
        }
        let _permit = self.gate.permits.acquire().await;
        Ok(self.logbook.ask(question).await?)
    }

    pub async fn may(&self, verb: Verb, place: &Namespace) -> Result<bool, Problem> {
        match &self.caller {
            Caller::Nameless => Ok(verb != Verb::Reveal),
            Caller::User(user) => self.gate.admission.authority.allows(user, verb, place).await,
        }
    }

    pub async fn may_reveal(&self, place: &Namespace) -> Result<bool, Problem> {
        Ok(self.has_key() && self.may(Verb::Reveal, place).await?)
    }

    /// While it is held, no other form acknowledges anything, so each sees what the last one did.
    pub async fn turn_to_acknowledge(&self) -> MutexGuard<'_, ()> {
        self.gate.acknowledging.lock().await
    }

    /// The caller can see `place`, so this tells them nothing new.
    fn refusal(&self, verb: Verb, Namespace { cluster, namespace }: &Namespace) -> Problem {
        let message = match &self.viewer.user {
            Some(user) => format!(
                "{user} may not {verb} in namespace {namespace} of cluster {cluster}: that takes \
                 the verb `{verb}` on releases.helm-logbook"
            ),
            None => "a daemon never reveals sealed values to a caller without a name: run this \
                     beside the database and its key, with `kubectl exec` or --db"
                .into(),
        };
        Problem::new(StatusCode::FORBIDDEN, message)
    }

    /// It covers every cluster, also those that the caller may not see, so a page names none from
    /// it.
    pub fn health(&self) -> &Health {
        &self.gate.health
    }

    /// An archive has none, and so nothing to reveal.
    pub fn has_key(&self) -> bool {
        self.logbook.store().is_ok()
    }
}

/// Only a request that the [`Gate`] has admitted carries one.
impl<S: Sync> FromRequestParts<S> for Site {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let site = parts.extensions.get::<Self>().cloned();
        site.ok_or_else(|| Problem::new(StatusCode::UNAUTHORIZED, "sign in first"))
    }
}
