//! A set of Helm's objects that one request can list or watch.

use std::fmt;

use super::Driver;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Scope {
    pub cluster: String,
    pub driver: Driver,
    /// `None` for all of them.
    pub namespace: Option<String>,
}

impl Scope {
    /// Both drivers in each of `namespaces`, or in all namespaces if it is empty.
    pub fn each(cluster: &str, namespaces: &[String]) -> Vec<Self> {
        let mut namespaces: Vec<_> = namespaces.iter().cloned().map(Some).collect();
        namespaces.sort();
        namespaces.dedup();
        if namespaces.is_empty() {
            namespaces.push(None);
        }
        let both = |namespace: Option<String>| {
            [Driver::Secret, Driver::ConfigMap].map(|driver| Self {
                cluster: cluster.into(),
                driver,
                namespace: namespace.clone(),
            })
        };
        namespaces.into_iter().flat_map(both).collect()
    }

    pub fn holds(&self, cluster: &str, driver: Driver, namespace: &str) -> bool {
        self.cluster == cluster
            && self.driver == driver
            && self.namespace.as_ref().is_none_or(|own| own == namespace)
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => {
                write!(f, "{}s in namespace {namespace} of {}", self.driver.kind(), self.cluster)
            }
            None => write!(f, "{}s in all namespaces of {}", self.driver.kind(), self.cluster),
        }
    }
}
