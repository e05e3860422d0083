//! From the claims of a verified ID token to a user.

use k8s_openapi::api::authentication::v1::UserInfo;

use crate::values::Value;

/// Kubernetes keeps these names for itself, and `system:masters` may do anything.
const RESERVED: &str = "system:";
/// The API server puts each of its own users into this group.
const AUTHENTICATED: &str = "system:authenticated";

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
        let groups = groups.chain([AUTHENTICATED.into()]);
        Ok(UserInfo { username: Some(name), groups: Some(groups.collect()), ..UserInfo::default() })
    }

    /// Why the token says nothing of the user's groups, if that is so.
    pub fn why_no_groups(&self, claims: &Value) -> Option<String> {
        let claim = &self.groups_claim;
        if !claims[claim].is_null() {
            None
        } else if !claims["_claim_names"][claim].is_null() || claims["hasgroups"] == true {
            Some(
                "the provider left your groups out of the ID token, as Entra ID does above 200. Have \
                 it send only the groups that are assigned to the application"
                    .into(),
            )
        } else {
            Some(format!(
                "the ID token has no claim {claim:?}. Dex and others send it only if --oidc-scope \
                 includes `groups`, and --oidc-groups-claim names another claim"
            ))
        }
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
        assert_eq!(user.groups.unwrap(), [expected, &[AUTHENTICATED]].concat());
    }

    #[rstest]
    #[case(json!({"teams": []}), None)]
    #[case(json!({}), Some("--oidc-scope"))]
    #[case(json!({"_claim_names": {"teams": "src1"}}), Some("above 200"))]
    fn missing_groups_are_explained(#[case] claims: Value, #[case] expected: Option<&str>) {
        let why = names("sub", None).why_no_groups(&claims);
        assert_eq!(why.is_some(), expected.is_some());
        assert!(why.unwrap_or_default().contains(expected.unwrap_or_default()));
    }

    #[rstest]
    #[case("true", true)]
    #[case("false", false)]
    fn a_time_and_a_boolean_may_come_as_text(#[case] verified: &str, #[case] is_let_in: bool) {
        let claims = json!({
            "iss": "https://login.example.org/", "aud": "logbook", "sub": "auth0|1", "exp": 2, "iat": 1,
            "email": "dev@example.org", "email_verified": verified, "updated_at": "2026-03-02T09:00:00.000Z",
        });
        let claims: openidconnect::core::CoreIdTokenClaims =
            serde_json::from_value(claims).unwrap();
        assert_eq!(names("email", None).user(&json!(claims)).is_ok(), is_let_in);
    }

    #[rstest]
    #[case("email", json!({"sub": "dev"}), "no claim \"email\"")]
    #[case("email", json!({"email": "dev@example.org", "email_verified": false}), "not verified")]
    #[case("sub", json!({"sub": "system:serviceaccount:shop:deployer"}), "may not begin")]
    fn a_doubtful_name_is_refused(#[case] claim: &str, #[case] claims: Value, #[case] why: &str) {
        assert!(names(claim, None).user(&claims).unwrap_err().contains(why));
    }
}
