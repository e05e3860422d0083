//! Passwords on a command line, where one letter or a pipe is all that names them.

use super::appearance::{is_setting_or_place, pattern};
use super::extent::{End, value_at};
use super::names::{Certainty, Hint, Name};
use super::shapes::Found;
use super::taint::with_parts;

const CLIENT: &str = "(?i-u:sql|maria|mongo|redis|valkey|ldap|login|pass|user|auth)";

/// Whether a command names a user, a host or a client that logs in. In any other, `-p` is more
/// likely that of `mkdir`.
pub fn logs_in(command: &str) -> bool {
    pattern!(r"(?:^|\s)-[uUDhH]|{CLIENT}").is_match(command)
}

/// What `argument` says about the one that follows it in a list.
pub fn name_of_next(argument: &str) -> Option<Name> {
    let hinting = |hint| Some(Name { hint, ..Name::ORDINARY });
    match argument {
        "-p" | "-P" | "-a" | "-w" | "AUTH" | "requirepass" | "masterauth" => {
            hinting(Hint::Credential)
        }
        "-u" | "-U" => hinting(Hint::Login),
        _ if argument.starts_with('-') && !argument.contains(['=', ' ']) => {
            Some(Name::of(argument))
        }
        _ => None,
    }
}

/// `-pSECRET`, as against a long flag with one dash such as `-port=80`.
pub fn has_password_attached(argument: &str) -> bool {
    argument.len() > 5 && argument.starts_with("-p") && !pattern!(r"^-[a-z.-]+=").is_match(argument)
}

pub fn find(text: &str) -> Vec<Found> {
    let mut found = Vec::new();
    let commands = pattern!(r"(?s).+?(?:[^\\\r]\r?\n| && |$)").find_iter(text);
    for command in commands.filter(|it| it.as_str().contains(['-', '|']) && logs_in(it.as_str())) {
        let text = &text[..command.end()];
        let lead = pattern!(r#"[\s"'](?:(-[uU]) ?|-[pP][ =]?|-[aw] )|\b(echo|printf)(?: -n)? "#);
        let is_piped = command.as_str().contains("| ");
        let mut from = command.start();
        while let Some(lead) = lead.captures_at(text, from) {
            from = lead.get_match().end();
            if text[from..].starts_with('-') {
                from -= 1;
                continue;
            }
            let range = value_at(text, from, End::Word);
            let value = &text[range.clone()];
            let is_password = match (lead.get(1), lead.get(2)) {
                (Some(flag), _) => {
                    name_of_next(flag.as_str()).and_then(|it| it.judge(value)).is_some()
                }
                (_, Some(_)) if !is_piped => false,
                _ => !is_setting_or_place(value),
            };
            from = range.end;
            if is_password {
                found.extend(with_parts(text, range, Certainty::Suspected));
            }
        }
    }
    found
}
