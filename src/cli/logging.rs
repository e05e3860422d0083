//! Log lines on standard error.

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;
use tracing_subscriber::{Layer, fmt};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

/// Only our own lines are logged: a library's may quote a request or a response. A command other
/// than the daemon prints its findings itself, and logs only warnings.
pub fn start(format: LogFormat, is_daemon: bool, logs_signs: bool) {
    let targets = match is_daemon {
        true => [("helm_logbook", Level::INFO), ("finding", Level::INFO)].into_iter().collect(),
        false => Targets::new().with_target("helm_logbook", Level::WARN),
    };
    let targets = if logs_signs { targets.with_target("signs", Level::DEBUG) } else { targets };
    let lines =
        fmt::layer().with_writer(anstream::stderr).with_target(false).log_internal_errors(false);
    let lines = match format {
        LogFormat::Json => lines.json().flatten_event(true).boxed(),
        LogFormat::Text if is_daemon => lines.boxed(),
        LogFormat::Text => lines.without_time().boxed(),
    };
    tracing_subscriber::registry().with(lines.with_filter(targets)).init();
}
