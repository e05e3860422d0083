//! The command line. Data goes to standard output, and everything else to standard error.

mod commands;
mod help;
mod logging;
mod options;
mod output;

use std::process::ExitCode;

use clap::FromArgMatches;

use self::commands::Command;
use self::options::Options;
use crate::text::printable;

/// How a command that did its work ended. An error is exit status 2.
#[derive(Clone, Copy, PartialEq)]
enum Exit {
    Clean = 0,
    /// It found what it was asked to fail on.
    Found = 1,
}

impl Exit {
    fn found_if(found: bool) -> Self {
        if found { Self::Found } else { Self::Clean }
    }
}

/// The exit status that Rust gives a panic.
const PANIC: u8 = 101;

/// Runs `helm-logbook` with the arguments of this process.
pub fn run() -> ExitCode {
    let status = std::panic::catch_unwind(parse_and_execute).unwrap_or(ExitCode::from(PANIC));
    if status != ExitCode::SUCCESS {
        commands::fail_the_reader();
    }
    status
}

fn parse_and_execute() -> ExitCode {
    let parsed = help::parser().try_get_matches().and_then(|matches| {
        Ok((Command::from_arg_matches(&matches)?, Options::from_arg_matches(&matches)?, matches))
    });
    let (command, mut options, matches) = match parsed {
        Ok(parsed) => parsed,
        Err(error) => {
            _ = error.print();
            return ExitCode::from(error.exit_code() as u8);
        }
    };
    match options.choose_source(&matches).and_then(|()| execute(command, &options)) {
        Ok(exit) => ExitCode::from(exit as u8),
        Err(error) if output::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            anstream::eprintln!("{}error:{0:#} {}", output::BAD, printable(&format!("{error:#}")));
            ExitCode::from(2)
        }
    }
}

fn execute(command: Command, options: &Options) -> anyhow::Result<Exit> {
    logging::start(options.log_format, matches!(command, Command::Serve(_)), options.log_signs);
    // These threads only wait on sockets and answer requests: decoding, judging and SQLite run on
    // others.
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
    let result = runtime.block_on(command.run(options));
    // A read of standard input cannot be interrupted, so do not wait for one.
    runtime.shutdown_background();
    result
}
