//! How a command's failure reaches the user.

use std::io;
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};

const ERROR: Style = AnsiColor::Red.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();
const HELP: Style = AnsiColor::Cyan.on_default().bold();

/// An error whose fix is printed on a `help:` line, under any context that is added to it.
pub fn refusal(cause: impl Into<String>, fix: impl Into<String>) -> anyhow::Error {
    eksmith::Error::new(cause, fix).into()
}

/// Prints a warning.
pub fn warn(message: impl std::fmt::Display) {
    anstream::eprintln!("{WARNING}warning:{WARNING:#} {message}");
}

/// Prints an error with its causes and its fix, and gives the exit code.
pub fn report(error: &anyhow::Error) -> ExitCode {
    // The reader of stdout has seen enough, as `head` does.
    if error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe)
        && error.chain().count() == 1
    {
        return ExitCode::FAILURE;
    }
    anstream::eprintln!("{ERROR}error:{ERROR:#} {error}");
    for cause in error.chain().skip(1) {
        anstream::eprintln!("  {ERROR}cause:{ERROR:#} {cause}");
    }
    // anyhow finds a context by its type only from the top, and a cause only along the chain.
    let causes = error.chain().filter_map(|cause| cause.downcast_ref::<eksmith::Error>());
    let mut refusals = error.downcast_ref::<eksmith::Error>().into_iter().chain(causes);
    if let Some(fix) = refusals.find_map(eksmith::Error::help) {
        anstream::eprintln!("  {HELP}help:{HELP:#} {fix}");
    }
    ExitCode::FAILURE
}
