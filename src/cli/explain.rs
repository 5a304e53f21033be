//! `eksmith explain`.

use std::process::ExitCode;

use anyhow::Result;
use eksmith_constructs::rules::{self, TOPICS};

use super::print;
use crate::failure::refusal;

#[derive(clap::Args)]
pub struct Args {
    /// The name in a diagnostic's brackets [default: list every rule]
    rule: Option<String>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    print(match args.rule {
        Some(name) => page(&name)?,
        None => list(),
    })?;
    Ok(ExitCode::SUCCESS)
}

fn page(name: &str) -> Result<String> {
    let Some(rule) = rules::find(name) else {
        let fix = match rules::nearest_name(name) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => "`eksmith explain` lists them".to_owned(),
        };
        return Err(refusal(format!("no rule is called `{}`", name.escape_debug()), fix));
    };
    Ok(format!("# {name}\n\n{}", rule.explanation()))
}

fn list() -> String {
    let names = TOPICS.iter().flat_map(|topic| topic.rules).map(|rule| rule.name());
    let width = names.map(str::len).max().unwrap_or_default();
    let topics = TOPICS.iter().map(|topic| {
        let rules = topic.rules.iter();
        let lines = rules.map(|rule| format!("  {:width$}  {}\n", rule.name(), rule.summary()));
        format!("{}\n{}", topic.title, lines.collect::<String>())
    });
    topics.collect::<Vec<_>>().join("\n")
}
