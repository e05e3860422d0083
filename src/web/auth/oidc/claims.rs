//! From the claims of a verified ID token to a user.

use k8s_openapi::api::authentication::v1::UserInfo;

use crate::values::Value;

/// Kubernetes keeps these names for itself, and `system:masters` may do anything.
const RESERVED: &str = "system:";

#[derive(Clone, clap::Args)]
pub struct ClaimNames {
    /// The claim that names the user
    #[arg(
        long = "oidc-user-claim",
        env = "HELM_LOGBOOK_OIDC_USER_CLAIM",
        value_name = "CLAIM",
        default_value = "email"
    )]
    user_claim: String,

    /// The claim that lists the user's groups
    #[arg(
        long = "oidc-groups-claim",
        env = "HELM_LOGBOOK_OIDC_GROUPS_CLAIM",
        value_name = "CLAIM",
        default_value = "groups"
    )]
    groups_claim: String,

    /// What the cluster's bindings put before the name of a user, such as oidc:
    #[arg(long = "oidc-user-prefix", env = "HELM_LOGBOOK_OIDC_USER_PREFIX", value_name = "TEXT")]
    user_prefix: Option<String>,

    /// What they put before the name of a group
    #[arg(
        long = "oidc-groups-prefix",
        env = "HELM_LOGBOOK_OIDC_GROUPS_PREFIX",
        value_name = "TEXT"
    )]
    groups_prefix: Option<String>,
}

impl ClaimNames {
    pub fn user(&self, claims: &Value) -> Result<UserInfo, String> {
        let claim = &self.user_claim;
        let name = claims[claim].as_str().filter(|name| !name.is_empty());
        let name = name.ok_or_else(|| format!("the ID token has no claim {claim:?}"))?;
        if claim == "email" && claims["email_verified"] == false {
            return Err("the provider has not verified that email address".into());
        }
        let name = prefixed(&self.user_prefix, name)
            .ok_or_else(|| format!("a user's name may not begin with {RESERVED:?}"))?;
        let groups = match &claims[&self.groups_claim] {
            Value::Array(groups) => groups.as_slice(),
            single => std::slice::from_ref(single),
        };
        let groups =
            groups.iter().filter_map(|group| prefixed(&self.groups_prefix, group.as_str()?));
        Ok(UserInfo { username: Some(name), groups: Some(groups.collect()), ..UserInfo::default() })
    }
}

fn prefixed(prefix: &Option<String>, name: &str) -> Option<String> {
    let name = format!("{}{name}", prefix.as_deref().unwrap_or_default());
    (!name.starts_with(RESERVED)).then_some(name)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;
    use serde_json::json;

    use super::*;

    fn names(user_claim: &str, prefix: Option<&str>) -> ClaimNames {
        ClaimNames {
            user_claim: user_claim.into(),
            groups_claim: "teams".into(),
            user_prefix: prefix.map(String::from),
            groups_prefix: prefix.map(String::from),
        }
    }

    #[rstest]
    #[case(json!(["pay", "system:masters", 7]), None, &["pay"])]
    #[case(json!("pay"), Some("oidc:"), &["oidc:pay"])]
    #[case(json!(null), None, &[])]
    fn groups_are_a_list_or_one_name_and_never_those_of_kubernetes(
        #[case] teams: Value,
        #[case] prefix: Option<&str>,
        #[case] expected: &[&str],
    ) {
        let user = names("sub", prefix).user(&json!({"sub": "dev", "teams": teams})).unwrap();
        assert_eq!(user.groups.unwrap(), expected);
    }

    #[rstest]
    #[case("email", json!({"sub": "dev"}), "no claim \"email\"")]
    #[case("email", json!({"email": "dev@example.org", "email_verified": false}), "not verified")]
    #[case("sub", json!({"sub": "system:serviceaccount:shop:deployer"}), "may not begin")]
    fn a_doubtful_name_is_refused(#[case] claim: &str, #[case] claims: Value, #[case] why: &str) {
        assert!(names(claim, None).user(&claims).unwrap_err().contains(why));
    }
}
