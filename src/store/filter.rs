//! Which releases, and which time, a question is about.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use jiff::Timestamp;

use super::Visibility;
use super::reader::Statement;

/// `None` matches any.
#[derive(Clone, Copy, Default)]
pub struct ReleaseFilter<'a> {
    pub cluster: Option<&'a str>,
    pub namespace: Option<&'a str>,
    pub release: Option<&'a str>,
}

/// Both ends belong to it, and `None` leaves one open.
#[derive(Clone, Copy, Default)]
pub struct Period {
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Order {
    #[default]
    OldestFirst,
    LatestFirst,
}

impl Period {
    pub fn contains(self, time: Timestamp) -> bool {
        self.overlaps(Self { since: Some(time), until: Some(time) })
    }

    pub fn overlaps(self, other: Self) -> bool {
        let precedes =
            |a: Self, b: Self| a.until.zip(b.since).is_some_and(|(end, start)| end < start);
        !precedes(self, other) && !precedes(other, self)
    }

    /// What is left of it from `time` on, going in this order.
    pub fn from(self, time: Timestamp, order: Order) -> Self {
        match order {
            Order::OldestFirst => Self { since: self.since.max(Some(time)), ..self },
            Order::LatestFirst => {
                Self { until: Some(self.until.map_or(time, |until| until.min(time))), ..self }
            }
        }
    }
}

impl Order {
    pub fn compare<T: Ord>(self, a: &T, b: &T) -> Ordering {
        match self {
            Self::OldestFirst => a.cmp(b),
            Self::LatestFirst => b.cmp(a),
        }
    }

    pub fn reversed(self) -> Self {
        match self {
            Self::OldestFirst => Self::LatestFirst,
            Self::LatestFirst => Self::OldestFirst,
        }
    }

    pub(super) fn as_sql(self) -> &'static str {
        match self {
            Self::OldestFirst => "ASC",
            Self::LatestFirst => "DESC",
        }
    }
}

impl Statement<'_> {
    /// Keeps the rows whose release, which the statement calls `l`, matches and may be seen. Every
    /// way to a release leads through here.
    pub fn of_releases(&mut self, filter: ReleaseFilter<'_>) -> &mut Self {
        self.and("l.cluster =", filter.cluster);
        self.and("l.namespace =", filter.namespace);
        self.and("l.name =", filter.release);
        let Visibility::Only(visible) = &self.reader.visibility else { return self };
        let mut by_cluster = BTreeMap::<_, Vec<_>>::new();
        for it in visible.iter() {
            by_cluster.entry(it.cluster.as_str()).or_default().push(it.namespace.clone());
        }
        self.push(" AND (false");
        for (cluster, namespaces) in by_cluster {
            self.push(" OR l.cluster = ").bind(cluster).and_among("l.namespace", namespaces);
        }
        self.push(")")
    }

    /// The same by a `column` that holds a release's key, which spares a join if all match.
    pub fn of_releases_in(&mut self, column: &str, filter: ReleaseFilter<'_>) -> &mut Self {
        let ReleaseFilter { cluster, namespace, release } = filter;
        if self.reader.sees_all() && [cluster, namespace, release] == [None; 3] {
            return self;
        }
        self.push(format_args!(" AND {column} IN (SELECT l.pk FROM release l WHERE true"));
        self.of_releases(filter).push(")")
    }

    pub fn during(&mut self, column: &str, period: Period) -> &mut Self {
        self.and(&format!("{column} >="), period.since).and(&format!("{column} <="), period.until)
    }
}
