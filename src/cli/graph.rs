//! `eksmith graph`.

use std::collections::HashMap;
use std::process::ExitCode;

use anyhow::Result;
use eksmith_constructs::assembly::{Action, Assembly};

use super::{AssemblyArgs, print};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: AssemblyArgs,

    /// The language to draw in
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(clap::ValueEnum, Clone, Copy, Default)]
enum Format {
    #[default]
    Mermaid,
    Dot,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let assembly = args.source.source()?.assembly()?;
    let lines = match args.format {
        Format::Mermaid => mermaid(&assembly),
        Format::Dot => dot(&assembly),
    };
    print(lines.join("\n") + "\n")?;
    Ok(ExitCode::SUCCESS)
}

/// Steps in AWS are boxes, steps in Kubernetes are rounded, and those that act on nodes are hexagons.
fn by_shape<T>(action: &Action, aws: T, kubernetes: T, nodes: T) -> T {
    match action {
        Action::Stack(_) | Action::DirectApi(_) => aws,
        Action::Manifests(_) | Action::Chart(_) => kubernetes,
        _ => nodes,
    }
}

/// Each step that is needed, with a step that needs it.
fn edges(assembly: &Assembly) -> impl Iterator<Item = (&String, &String)> {
    assembly.steps.iter().flat_map(|(name, step)| step.needs.iter().map(move |need| (need, name)))
}

fn mermaid(assembly: &Assembly) -> Vec<String> {
    // A step's name could be one of Mermaid's keywords, so it is only ever a label.
    let ids: HashMap<&String, usize> = assembly.steps.keys().zip(1..).collect();
    let escape = |c: char| match c {
        'a'..='z' | 'A'..='Z' | '0'..='9' | '-' | '/' | '.' => c.to_string(),
        _ => format!("#{};", u32::from(c)),
    };
    let mut lines = vec!["flowchart LR".to_owned()];
    for (name, step) in &assembly.steps {
        let (open, close) = by_shape(&step.action, ("[", "]"), ("([", "])"), ("{{", "}}"));
        let label: String = name.chars().map(escape).collect();
        lines.push(format!("  s{}{open}\"{label}\"{close}", ids[name]));
    }
    lines.extend(edges(assembly).map(|(from, to)| format!("  s{} --> s{}", ids[from], ids[to])));
    lines
}

fn dot(assembly: &Assembly) -> Vec<String> {
    let quote = |name: &str| format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""));
    let mut lines = vec![format!("digraph {} {{", quote(&assembly.cluster.name))];
    lines.push("  rankdir=LR;".to_owned());
    for (name, step) in &assembly.steps {
        let shape = by_shape(&step.action, "box", "ellipse", "hexagon");
        lines.push(format!("  {} [shape={shape}];", quote(name)));
    }
    lines.extend(edges(assembly).map(|(from, to)| format!("  {} -> {};", quote(from), quote(to))));
    lines.push("}".to_owned());
    lines
}
