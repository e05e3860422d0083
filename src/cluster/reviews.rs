//! Asking the API server whose a token is, and what its user may do.

use std::fmt::Debug;
use std::time::Duration;

use anyhow::Context;
use k8s_openapi::api::authentication::v1::{TokenReview, TokenReviewSpec, UserInfo};
use k8s_openapi::api::authorization::v1::{
    ResourceAttributes, SubjectAccessReview, SubjectAccessReviewSpec,
};
use kube::api::{Api, PostParams};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Cluster;
use crate::policy::Verb;

/// RBAC needs no CRD for a resource to be named in a Role.
const GROUP: &str = "helm-logbook";
const RESOURCE: &str = "releases";
const TIME_LIMIT: Duration = Duration::from_secs(10);

impl Cluster {
    /// `None` if the cluster does not accept the token.
    pub async fn review_token(&self, token: &str) -> anyhow::Result<Option<UserInfo>> {
        let spec = TokenReviewSpec { token: Some(token.into()), audiences: None };
        let review = self.review(TokenReview { spec, ..TokenReview::default() }).await?;
        let status = review.status.filter(|status| status.authenticated == Some(true));
        Ok(status.and_then(|status| status.user))
    }

    /// An empty `namespace` stands for all.
    pub async fn review_access(
        &self,
        user: &UserInfo,
        verb: Verb,
        namespace: &str,
    ) -> anyhow::Result<bool> {
        let UserInfo { username, uid, groups, extra } = user.clone();
        let spec = SubjectAccessReviewSpec {
            user: username,
            uid,
            groups,
            extra,
            resource_attributes: Some(ResourceAttributes {
                group: Some(GROUP.into()),
                resource: Some(RESOURCE.into()),
                verb: Some(verb.to_string()),
                namespace: Some(namespace.into()),
                ..ResourceAttributes::default()
            }),
            non_resource_attributes: None,
        };
        let review = SubjectAccessReview { spec, ..SubjectAccessReview::default() };
        Ok(self.review(review).await?.status.is_some_and(|status| status.allowed))
    }

    async fn review<R>(&self, review: R) -> anyhow::Result<R>
    where
        R: kube::Resource<DynamicType = ()> + Clone + Debug + Serialize + DeserializeOwned,
    {
        let answer = async {
            let (api, params) = (Api::all(self.client.clone()), PostParams::default());
            anyhow::Ok(tokio::time::timeout(TIME_LIMIT, api.create(&params, &review)).await??)
        };
        answer.await.with_context(|| format!("no {} from cluster {}", R::kind(&()), self.name))
    }
}
