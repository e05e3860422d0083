//! Which releases, and which time, a question is about.

use std::cmp::Ordering;

use itertools::Itertools;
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

impl<'a> From<[&'a str; 3]> for ReleaseFilter<'a> {
    fn from([cluster, namespace, release]: [&'a str; 3]) -> Self {
        Self { cluster: Some(cluster), namespace: Some(namespace), release: Some(release) }
    }
}

/// Both ends belong to it, and `None` leaves one open.
#[derive(Clone, Copy, Default)]
pub struct Period {
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    OldestFirst,
    LatestFirst,
}

impl Period {
    pub fn instant(time: Timestamp) -> Self {
        Self { since: Some(time), until: Some(time) }
    }

    pub fn overlaps(self, other: Self) -> bool {
        let precedes =
            |a: Self, b: Self| a.until.zip(b.since).is_some_and(|(end, start)| end < start);
        !precedes(self, other) && !precedes(other, self)
    }

    /// The part of it from `time` on.
    pub fn starting(self, time: Timestamp) -> Self {
        Self { since: self.since.max(Some(time)), ..self }
    }

    /// The part of it up to `time`.
    pub fn ending(self, time: Timestamp) -> Self {
        Self { until: Some(self.until.map_or(time, |until| until.min(time))), ..self }
    }
}

impl Order {
    pub fn compare<T: Ord>(self, a: &T, b: &T) -> Ordering {
        match self {
            Self::OldestFirst => a.cmp(b),
            Self::LatestFirst => b.cmp(a),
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
        self.push(" AND (false");
        for (cluster, places) in &visible.iter().sorted().chunk_by(|it| it.cluster.as_str()) {
            let namespaces = places.map(|it| it.namespace.clone()).collect_vec();
            self.push(" OR l.cluster = ").bind(cluster).and_among("l.namespace", Some(namespaces));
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
