//! A client that gets new credentials when its own are refused or run out, as client-go does.
//!
//! kube runs an exec plugin again only for a token that names its expiry, so this makes kube's
//! client anew.

use std::sync::Arc;

use http::{Request, Response, StatusCode};
use jiff::{SignedDuration, Timestamp};
use kube::client::{AuthError, Body};
use kube::{Client, Config};
use tokio::sync::Mutex;

use super::ConnectError;
use crate::blocking;
use crate::bom;

const TOKEN_FILE_LIFETIME: SignedDuration = SignedDuration::from_mins(1);

struct Renewing {
    config: Config,
    /// `None` after a refusal.
    current: Mutex<Option<Arc<Client>>>,
}

/// Gets the first credentials at once, so that a fault in them ends the command.
pub async fn client(config: Config) -> Result<Client, ConnectError> {
    let namespace = config.default_namespace.clone();
    let renewing = Arc::new(Renewing { config, current: Mutex::default() });
    renewing.current().await?;
    Ok(Client::new(tower::service_fn(move |request| renewing.clone().send(request)), namespace))
}

impl Renewing {
    async fn send(
        self: Arc<Self>,
        request: Request<Body>,
    ) -> Result<Response<Body>, tower::BoxError> {
        let client = self.current().await?;
        let response = client.send(request).await?;
        if response.status() == StatusCode::UNAUTHORIZED {
            // Another request may have renewed it since.
            self.current.lock().await.take_if(|current| Arc::ptr_eq(current, &client));
        }
        Ok(response)
    }

    async fn current(&self) -> Result<Arc<Client>, ConnectError> {
        let mut current = self.current.lock().await;
        current.take_if(|client| client.valid_until().is_some_and(|end| end <= Timestamp::now()));
        if let Some(client) = &*current {
            return Ok(client.clone());
        }
        let config = self.config.clone();
        let client = blocking::run(move || authenticate(config)).await?;
        Ok(current.insert(Arc::new(client)).clone())
    }
}

/// Reads the files and runs the plugin that `config` names.
fn authenticate(mut config: Config) -> Result<Client, ConnectError> {
    let has_token_file = read_token_file(&mut config)?;
    let client = Client::try_from(config).map_err(explain)?;
    if !has_token_file {
        return Ok(client);
    }
    Ok(client.with_valid_until(Some(Timestamp::now() + TOKEN_FILE_LIFETIME)))
}

/// Puts the token itself in the place of its file, and says whether there was one.
pub fn read_token_file(config: &mut Config) -> Result<bool, ConnectError> {
    let Some(file) = config.auth_info.token_file.take().filter(|file| !file.is_empty()) else {
        return Ok(false);
    };
    // kube would put the file's last line break into the header.
    let token = bom::read_to_string(&file).map_err(|error| {
        ConnectError::Client(format!("cannot read the token in {file}: {error}"))
    })?;
    config.auth_info.token = Some(token.trim().into());
    Ok(true)
}

pub fn explain(error: kube::Error) -> ConnectError {
    ConnectError::Client(match error {
        // kube's messages for these two quote what the plugin printed, which may be a credential.
        kube::Error::Auth(AuthError::AuthExecParse(_)) => {
            "the kubeconfig's exec plugin printed no valid ExecCredential".into()
        }
        kube::Error::Auth(AuthError::AuthExecRun { cmd, out }) => {
            let complaint = String::from_utf8_lossy(&out.stderr);
            format!(
                "the kubeconfig's exec plugin {cmd} failed ({}). {}",
                out.status,
                complaint.trim()
            )
        }
        // rustls has no variant of its own for this.
        other if other.to_string().contains("UnsupportedCertVersion") => {
            return ConnectError::OldCertificate;
        }
        other => other.to_string(),
    })
}
