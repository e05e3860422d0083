//! Who may do what in a cluster that cannot be asked.

use serde::Deserialize;

use super::Policy;
use super::patterns::{cluster, name};
use crate::values::{Glob, null_as_empty};
use crate::words::words;

words! {
    /// What can be granted for a namespace, by a Role or by the policy file.
    pub enum Verb {
        Get = "get",
        Acknowledge = "acknowledge",
        Reveal = "reveal",
    }
}

#[derive(Deserialize)]
#[serde(try_from = "Fields")]
pub struct Grant(Fields);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Fields {
    #[serde(default, deserialize_with = "null_as_empty")]
    users: Vec<String>,
    #[serde(default, deserialize_with = "null_as_empty")]
    groups: Vec<String>,
    #[serde(default = "any", deserialize_with = "cluster")]
    cluster: Option<Glob>,
    #[serde(default, deserialize_with = "name")]
    namespace: Option<Glob>,
    verbs: Vec<Verb>,
}

fn any() -> Option<Glob> {
    Some(String::from("*").into())
}

impl TryFrom<Fields> for Grant {
    type Error = &'static str;

    /// A name that a template left blank must not grant everything.
    fn try_from(fields: Fields) -> Result<Self, Self::Error> {
        if fields.users.is_empty() && fields.groups.is_empty() {
            Err("an entry of `access` needs `users` or `groups`")
        } else if fields.namespace.is_none() || fields.cluster.is_none() {
            Err("an entry of `access` needs a `namespace`, and no blank `cluster`: '*' means all")
        } else if fields.verbs.is_empty() {
            Err("an entry of `access` needs `verbs`")
        } else {
            Ok(Self(fields))
        }
    }
}

impl Policy {
    pub fn has_grants(&self) -> bool {
        !self.access.is_empty()
    }

    pub fn grants(
        &self,
        user: &str,
        groups: &[String],
        verb: Verb,
        cluster: &str,
        namespace: &str,
    ) -> bool {
        let matches = |glob: &Option<Glob>, name| glob.iter().any(|glob| glob.matches(name));
        self.grants_of(user, groups, verb)
            .any(|grant| matches(&grant.cluster, cluster) && matches(&grant.namespace, namespace))
    }

    /// Also in the clusters and namespaces that are yet to come.
    pub fn grants_everywhere(&self, user: &str, groups: &[String], verb: Verb) -> bool {
        let is_any = |glob: &Option<Glob>| glob.clone().map(String::from).as_deref() == Some("*");
        self.grants_of(user, groups, verb)
            .any(|grant| is_any(&grant.cluster) && is_any(&grant.namespace))
    }

    fn grants_of(
        &self,
        user: &str,
        groups: &[String],
        verb: Verb,
    ) -> impl Iterator<Item = &Fields> {
        self.access.iter().map(|grant| &grant.0).filter(move |grant| {
            let is_named = grant.users.iter().any(|name| name == user);
            let is_member = grant.groups.iter().any(|group| groups.contains(group));
            (is_named || is_member) && grant.verbs.contains(&verb)
        })
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[test]
    fn a_grant_holds_for_its_subjects_verbs_and_places_alone() {
        let policy = Policy::parse(
            "access: [{groups: [pay], cluster: 'eu-*', namespace: 'pay-*', verbs: [get]}]\n---\n\
             access: [{users: [auditor], namespace: '*', verbs: [get]}]",
        )
        .unwrap();
        let pay = ["pay".to_owned()];
        assert!(policy.grants("dev", &pay, Verb::Get, "eu-1", "pay-prod"));
        assert!(!policy.grants("dev", &pay, Verb::Reveal, "eu-1", "pay-prod"));
        assert!(!policy.grants("dev", &pay, Verb::Get, "us-1", "pay-prod"));
        assert!(!policy.grants("dev", &pay, Verb::Get, "eu-1", "shop"));
        assert!(!policy.grants("pay", &[], Verb::Get, "eu-1", "pay-prod"));
        assert!(!policy.grants_everywhere("dev", &pay, Verb::Get));
        assert!(policy.grants_everywhere("auditor", &[], Verb::Get));
    }

    #[rstest]
    #[case("{namespace: shop, verbs: [get]}", "needs `users` or `groups`")]
    #[case("{users: [dev], verbs: [get]}", "needs a `namespace`")]
    #[case("{users: [dev], namespace: null, verbs: [get]}", "needs a `namespace`")]
    #[case("{users: [dev], cluster: null, namespace: shop, verbs: [get]}", "no blank `cluster`")]
    #[case("{users: [dev], namespace: shop, verbs: [list]}", "list")]
    #[case("{users: [dev], namespace: shop, release: app, verbs: [get]}", "release")]
    fn a_doubtful_grant_is_refused(#[case] grant: &str, #[case] why: &str) {
        let error = Policy::parse(&format!("access: [{grant}]")).err().unwrap().to_string();
        assert!(error.contains(why), "{error}");
    }
}
