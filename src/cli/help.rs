//! The layout of `--help`: commands grouped by job, each with the shared options that it uses.

use clap::builder::StyledStr;
use clap::{Arg, Args, Command, Subcommand};

use super::{Options, commands, output};
use crate::time::{self, Reading, TimeError, Typed};

/// A command's name, and the ids of the [`Options`] that it uses, separated by spaces.
type Uses = (&'static str, &'static [&'static str]);

/// In the order of the help.
const JOBS: &[(&str, &[Uses])] = &[
    (
        "When you are paged",
        &[
            ("findings", &[LOGBOOK, PLACE, "key_file runs_in output"]),
            ("fix", &[LOGBOOK, "key_file runs_in namespace cluster config"]),
            ("ack", &[LOGBOOK, "output"]),
        ],
    ),
    (
        "Investigate",
        &[
            ("releases", &[LOGBOOK, PLACE, "output"]),
            ("history", &[LOGBOOK, PLACE, "output"]),
            ("diff", &[LOGBOOK, PLACE, "key_file config output"]),
            ("values", &[LOGBOOK, PLACE, "key_file output"]),
            ("blame", &[LOGBOOK, PLACE, "key_file output"]),
            ("changes", &[LOGBOOK, PLACE, "output"]),
            ("events", &[LOGBOOK, PLACE, "output"]),
            ("drift", &[LOGBOOK, PLACE, "key_file output"]),
            ("query", &[LOGBOOK, "output"]),
        ],
    ),
    (
        "Record and check",
        &[
            ("check", &[DAEMON, "namespace cluster config output log_format log_signs"]),
            ("scan", &[RECORDING, CLUSTER, PLACE, "archive_password_file output"]),
            ("serve", &[RECORDING, CLUSTER, PLACE, "archive_password_file token_file"]),
            ("demo", &[RECORDING, "token_file output"]),
        ],
    ),
    (
        "Recover by hand",
        &[
            ("recover-values", &[LOGBOOK, PLACE, "key_file output"]),
            ("export-secret", &[LOGBOOK, PLACE, "key_file output"]),
        ],
    ),
    (
        "Administer",
        &[
            ("backup", &["db key_file"]),
            ("restore", &["db key_file archive_password_file cluster config"]),
            ("verify", &["db key_file archive_password_file cluster output"]),
            ("archive-role", &["archive_password_file"]),
            ("completions", &[]),
        ],
    ),
];
const CLUSTER: &str = "kubeconfig context";
const PLACE: &str = "namespace all_namespaces cluster";
const DAEMON: &str = "server token_file kubeconfig_token kubeconfig context";
const LOGBOOK: &str =
    "db archive_password_file server token_file kubeconfig_token kubeconfig context";
const RECORDING: &str = "db key_file config runs_in log_format log_signs";

const PRINTS_MARKDOWN: [&str; 5] = ["check", "diff", "events", "findings", "scan"];

/// How to write an argument, for each command that has one with such a value name.
const NOTES: [(&str, &str); 2] = [
    (
        "TIME",
        "A TIME is 2026-12-18T14:07:00+01:00, 2026-12-18, 'Dec 18 2:00 PM', 'yesterday 14:07', \
         now, or an age such as 90m, 3mo or 'a week ago'. It is in UTC unless a zone follows, \
         such as +0100 or Europe/Berlin. A date means its midnight, and a time of day alone the \
         last one that has passed.",
    ),
    (
        "KEY",
        "A KEY is a path as for --set (env[0].value) or in a template (.Values.image.tag). A dot \
         in a key needs no backslash. * is any text and ? one character; '*.replicaCount' also \
         matches at the top level, and env.value reaches into a list.",
    ),
];

/// Every command accepts every shared option, before or after its name, so that a script can pass
/// the same ones to all.
pub fn parser() -> Command {
    visible().args(shared_options().into_iter().map(|option| option.hide(true)))
}

/// The commands with only the options that their help shows.
pub fn visible() -> Command {
    let mut root = commands::Command::augment_subcommands(Command::new(env!("CARGO_PKG_NAME")));
    let (options, styles) = (shared_options(), root.get_styles().clone());
    let (header, literal) = (styles.get_header(), styles.get_literal());
    let mut listing = String::new();
    for (job, commands) in JOBS {
        listing += &format!("{header}{job}:{header:#}\n");
        for (name, ids) in *commands {
            root = root.mut_subcommand(name, |command| {
                let about = command.get_about().unwrap_or_default();
                listing += &format!("  {literal}{name:14}{literal:#}  {about}\n");
                with_notes(with_options(command, &options, ids))
            });
        }
        listing += "\n";
    }
    root.version(env!("CARGO_PKG_VERSION"))
        .about("Keeps every Helm revision, and pages when an upgrade loses values by accident")
        .subcommand_required(true)
        .arg_required_else_help(true)
        .max_term_width(100)
        .help_template(format!(
            "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{listing}{header}Options:{header:#}\n\
             {{options}}{{after-help}}"
        ))
        .after_help(
            "`helm-logbook COMMAND --help` has a command's options. Any error exits with 2.\n\n\
             Try it without a cluster:\n  helm-logbook demo",
        )
}

fn shared_options() -> Vec<Arg> {
    let holder = Options::augment_args(Command::new(""));
    holder.get_arguments().map(|option| option.clone().global(true)).collect()
}

fn with_options(command: Command, options: &[Arg], ids: &[&str]) -> Command {
    let is_used =
        |option: &&Arg| ids.iter().flat_map(|ids| ids.split(' ')).any(|id| option.get_id() == id);
    let has_markdown = PRINTS_MARKDOWN.contains(&command.get_name());
    let shown = options.iter().filter(is_used).cloned().map(|option| {
        if option.get_id() == "output" && !has_markdown {
            option.help("How to print the answer: table, json or yaml").hide_possible_values(true)
        } else {
            option
        }
    });
    command.args(shown).mut_args(|arg| {
        let is_time = arg.get_value_names().is_some_and(|names| names == ["TIME"]);
        // A variable may hold a URL with a password.
        if is_time { arg.value_parser(read_time) } else { arg }.hide_env_values(true)
    })
}

/// Says which day or year it took, where the text names none.
fn read_time(text: &str) -> Result<Typed, TimeError> {
    let Reading { time, is_completed } = time::read(text)?;
    if is_completed {
        output::note(&format!("Taking '{text}' as {}.", time::in_utc(time.start())));
    }
    Ok(time)
}

fn with_notes(command: Command) -> Command {
    let names = || command.get_arguments().flat_map(Arg::get_value_names).flatten();
    let notes = NOTES.iter().filter(|(name, _)| names().any(|it| it == name));
    let mut text: String = notes.map(|(_, note)| format!("{note}\n\n")).collect();
    text.extend(command.get_after_help().map(StyledStr::to_string));
    command.after_help(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_one_job_and_names_only_options_that_exist() {
        let (parser, options) = (parser(), shared_options());
        let listed: Vec<_> = JOBS.iter().flat_map(|(_, commands)| *commands).collect();
        assert_eq!(listed.len(), parser.get_subcommands().count());
        for id in listed.iter().flat_map(|(_, ids)| *ids).flat_map(|ids| ids.split(' ')) {
            assert!(options.iter().any(|option| option.get_id() == id), "{id}");
        }
        parser.debug_assert();
    }
}
