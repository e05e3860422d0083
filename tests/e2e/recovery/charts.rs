//! Four versions of `tests/charts/payments-api`, each in a folder that is named for it.

use std::fmt;

use crate::support::Cluster;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Chart {
    First,
    /// Adds a default.
    Minor,
    /// Reads `config` as `settings`.
    Moved,
    /// Also stops reading `license`.
    Dropped,
}

impl Chart {
    pub const ALL: [Self; 4] = [Self::First, Self::Minor, Self::Moved, Self::Dropped];

    pub fn version(self) -> &'static str {
        ["1.0.0", "1.1.0", "2.0.0", "3.0.0"][self as usize]
    }

    pub fn next(self) -> Option<Self> {
        Self::ALL.get(self as usize + 1).copied()
    }

    /// Its name for the section that began as `config`.
    pub fn section(self) -> &'static str {
        if self >= Self::Moved { "settings" } else { "config" }
    }

    fn edit(self, text: String) -> String {
        let mut text = text
            .replace(
                "version: 1.0.0\ndependencies",
                &format!("version: {}\ndependencies", self.version()),
            )
            .replace("\nconfig:", &format!("\n{}:", self.section()))
            .replace(".Values.config", &format!(".Values.{}", self.section()));
        if self >= Self::Minor {
            text = text
                .replace(
                    "env: []",
                    "env: []\nreadinessProbe:\n  httpGet: {path: /ready, port: 8080}",
                )
                .replace("# probes", "readinessProbe: {{ toJson .Values.readinessProbe }}");
        }
        if self >= Self::Dropped {
            text = text
                .replace("license: \"\"\n", "")
                .replace("  LICENSE: {{ .Values.license | b64enc | quote }}\n", "");
        }
        text
    }
}

/// The folder.
impl fmt::Display for Chart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "chart-{}", self.version())
    }
}

pub fn cluster_with_charts() -> Cluster {
    let cluster = Cluster::empty();
    for chart in Chart::ALL {
        cluster.copy_chart(&chart.to_string(), |text| chart.edit(text));
    }
    cluster
}
