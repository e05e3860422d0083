//! The token that kubectl would send.

use std::convert::Infallible;

use anyhow::{Context, anyhow};
use kube::client::ConfigExt;
use tower::{BoxError, Layer, ServiceExt};

use super::{Access, helm, renewal};

impl Access {
    /// It may run the kubeconfig's exec plugin.
    pub async fn token(&self) -> anyhow::Result<String> {
        const NO_TOKEN: &str = "the kubeconfig's user has no token, but a certificate or a \
                                password: put one from `kubectl create token` in a --token-file";
        let mut config = self.config().await?;
        helm::apply(&mut config)?;
        renewal::read_token_file(&mut config)?;
        let layer = config.auth_layer().map_err(renewal::explain)?;
        // kube keeps the token to itself, so its layer is given a request that goes nowhere.
        let echo = tower::service_fn(async |request: http::Request<String>| {
            Ok::<_, Infallible>(http::Response::new(request.into_parts().0.headers))
        });
        let service = layer.context(NO_TOKEN)?.layer(echo.map_err(BoxError::from));
        let response =
            service.oneshot(http::Request::default()).await.map_err(|error| {
                match error.downcast() {
                    Ok(error) => renewal::explain(kube::Error::Auth(*error)).into(),
                    Err(other) => anyhow!(other),
                }
            })?;
        let header = response.body().get(http::header::AUTHORIZATION);
        let token = header.and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
        Ok(token.context(NO_TOKEN)?.to_owned())
    }
}
