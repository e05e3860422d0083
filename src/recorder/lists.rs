//! The lists that are under way. A release is not reviewed while its history is half-read.

use std::collections::HashMap;
use std::sync::Arc;

use crate::release::Scope;
use crate::store::{ObjectState, StaleRelease};

/// For each scope that is being listed, the key of the last object so far, if they come in order.
pub struct Lists(HashMap<Arc<Scope>, String>);

impl Lists {
    pub fn awaiting(scopes: &[Arc<Scope>]) -> Self {
        Self(scopes.iter().map(|scope| (scope.clone(), String::new())).collect())
    }

    pub fn begin(&mut self, scope: Arc<Scope>) {
        self.0.insert(scope, String::new());
    }

    pub fn end(&mut self, scope: &Scope) {
        self.0.remove(scope);
    }

    /// Notes an object from the API server, and says whether a list brought it.
    pub fn pass(&mut self, object: &ObjectState) -> bool {
        let ObjectState { cluster, driver, namespace, name, .. } = object;
        let list = self.0.iter_mut().find(|(scope, _)| scope.holds(cluster, *driver, namespace));
        list.map(|(_, last)| *last = format!("{namespace}/{name}")).is_some()
    }

    pub fn is_listing(&self, release: &StaleRelease) -> bool {
        self.last_key_near(release).is_some()
    }

    /// A list comes in the order of the keys, so it has brought all of a release that it has
    /// passed. But only its end shows what was deleted, which matters to one that was seen before.
    pub fn has_all_of(&self, release: &StaleRelease) -> bool {
        let StaleRelease { namespace, name, rules, .. } = release;
        // The colon is the character after the digits.
        let past_its_keys = || format!("{namespace}/sh.helm.release.v1.{name}.v:");
        self.last_key_near(release).is_none_or(|last| rules.is_none() && *last >= past_its_keys())
    }

    pub fn has_read(&self, cluster: &str) -> bool {
        self.0.keys().all(|scope| scope.cluster != cluster)
    }

    fn last_key_near(&self, release: &StaleRelease) -> Option<&String> {
        self.0.iter().find(|(scope, _)| release.is_in(scope)).map(|(_, last)| last)
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::release::Driver;

    #[rstest]
    #[case("shop", "app.v9", None, false)]
    #[case("shop", "app.v1.v1", None, false)]
    #[case("shop-eu", "app.v1", None, false)]
    #[case("shop", "apple.v1", None, true)]
    #[case("shops", "a.v1", None, true)]
    #[case("shops", "a.v1", Some("2"), false)]
    fn a_new_release_is_whole_once_the_list_has_passed_its_last_possible_key(
        #[case] namespace: &str,
        #[case] object: &str,
        #[case] rules: Option<&str>,
        #[case] is_whole: bool,
    ) {
        let scope = Scope { cluster: "prod".into(), driver: Driver::Secret, namespace: None };
        let release = StaleRelease {
            pk: 1,
            cluster: "prod".into(),
            namespace: "shop".into(),
            name: "app".into(),
            resource_namespace: None,
            driver: Driver::Secret,
            ticket: Some(1),
            rules: rules.map(Into::into),
            retired_installations: 0,
        };
        let mut lists = Lists::awaiting(&[Arc::new(scope.clone())]);
        lists.pass(&ObjectState {
            size: 0,
            cluster: "prod".into(),
            driver: Driver::Secret,
            namespace: namespace.into(),
            name: format!("sh.helm.release.v1.{object}"),
            version: String::new(),
            revision: None,
            problem: None,
        });
        assert_eq!(lists.has_all_of(&release), is_whole);
        lists.end(&scope);
        assert!(lists.has_all_of(&release));
    }
}
