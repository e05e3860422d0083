//! Addresses within this site.

use std::fmt::{self, Display};

use reqwest::Url;

use crate::logbook::Selector;

/// Written as a path and a query, so it never leads to another host.
#[derive(Clone)]
pub struct Link(Url);

impl Link {
    /// The path and query of `address`, or the overview if it has none.
    pub fn local(address: &str) -> Self {
        let root = Url::parse("http://localhost/").expect("a valid URL");
        Self(root.join(address).ok().filter(|url| url.origin() == root.origin()).unwrap_or(root))
    }

    pub fn finding(id: &str) -> Self {
        Self::local("/findings").below(id)
    }

    pub fn below(&self, segment: &str) -> Self {
        let mut url = self.0.clone();
        url.path_segments_mut().expect("an HTTP URL has a path").push(segment);
        Self(url)
    }

    /// With another value for one parameter, or without it if that is empty. A new view starts on
    /// its first page.
    pub fn with(&self, name: &str, value: impl Display) -> Self {
        let (mut url, value) = (self.0.clone(), value.to_string());
        let kept = self.0.query_pairs().filter(|(other, _)| other != name && other != "page");
        url.query_pairs_mut()
            .clear()
            .extend_pairs(kept)
            .extend_pairs((!value.is_empty()).then_some((name, value)));
        Self(url)
    }

    pub fn path(&self) -> &str {
        self.0.path()
    }

    pub fn parameter(&self, name: &str) -> Option<String> {
        self.0.query_pairs().find(|(other, _)| other == name).map(|(_, value)| value.into())
    }

    /// A parameter as its field shows it again.
    pub fn typed(&self, name: &str) -> String {
        self.parameter(name).unwrap_or_default()
    }

    /// A parameter, unless it is blank: a form sends the fields that were left empty too.
    pub fn filled(&self, name: &str) -> Option<String> {
        super::filled(&self.parameter(name)?)
    }

    /// As [`Self::with`], but a release's own pages hold its namespace and name in their path.
    pub fn naming(&self, name: &str, value: &str) -> Self {
        let mut segments: Vec<_> = self.path().split('/').skip(1).collect();
        let escaped = Self::local("/").below(value);
        match (segments.as_mut_slice(), name) {
            (["releases", segment, _, ..], "namespace")
            | (["releases", _, segment, ..], "release") => {
                *segment = escaped.path().trim_start_matches('/');
            }
            _ => return self.with(name, value),
        }
        let mut url = self.0.clone();
        url.set_path(&segments.join("/"));
        Self(url)
    }

    /// Narrowed to a cluster and a namespace, as [`Self::selector`] reads them.
    pub fn within(&self, selector: &Selector) -> Self {
        self.with("cluster", selector.cluster.as_deref().unwrap_or_default())
            .with("namespace", selector.namespace.as_deref().unwrap_or_default())
    }

    pub fn selector(&self) -> Selector {
        let (cluster, namespace) = (self.filled("cluster"), self.filled("namespace"));
        Selector { cluster, namespace, context: None }
    }
}

impl Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A browser would read `//name` as a host.
        write!(f, "/{}", self.path().trim_start_matches('/'))?;
        let query = self.0.query().filter(|query| !query.is_empty());
        query.map_or(Ok(()), |query| write!(f, "?{query}"))
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("/findings/7f?page=2", "/findings/7f?page=2")]
    #[case("https://example.org/x", "/")]
    #[case("//example.org", "/")]
    #[case(r"/\example.org", "/")]
    #[case("/.//example.org", "/example.org")]
    #[case("javascript:alert(1)", "/")]
    fn a_link_stays_on_this_site(#[case] address: &str, #[case] expected: &str) {
        assert_eq!(Link::local(address).to_string(), expected);
    }

    #[test]
    fn names_and_parameters_stay_in_their_place() {
        let link = Link::local("/releases?page=3&q=old").below("a/b?").with("q", "x&y=#");
        assert_eq!(link.to_string(), "/releases/a%2Fb%3F?q=x%26y%3D%23");
    }
}
