//! The README's pictures, from what eksmith really prints.

use std::fs;

use anyhow::Result;
use serde_json::json;

use crate::binary::Binary;
use crate::sandbox::Sandbox;

/// Redraw the README's pictures from a deploy on the sandbox
#[derive(clap::Args)]
pub struct Pictures {
    #[command(flatten)]
    binary: Binary,
}

const MOST_LINES: usize = 40;
const CONFIG: &str = "\
name: training
region: us-west-2
version: '1.36'
nodeGroups:
  system: {size: {min: 2, max: 4}}
  gpu: {instanceTypes: [p5.48xlarge], launchTemplate: {efa: true}}
";

impl Pictures {
    pub fn run(self) -> Result<()> {
        let mut sandbox = Sandbox::start(self.binary.or_debug()?, CONFIG)?;
        sandbox.more_env = &[("CLICOLOR_FORCE", "1")];
        sandbox.call("POST /timing", json!({"scale": 0.02}))?;
        draw("deploy", &sandbox, &["deploy", "--yes"])?;

        sandbox.eksmith(&["synth"])?;
        let edited = CONFIG
            .replace("{efa: true}", "{efa: true, maxPods: 40}")
            .replace("system: {", "system: {instanceTypes: [m7i.large], ");
        fs::write(sandbox.path("eksmith.yaml"), edited)?;
        sandbox.eksmith(&["lock"])?;
        draw("diff", &sandbox, &["diff", "--against", "eksmith.out"])
    }
}

fn draw(name: &str, sandbox: &Sandbox, args: &[&str]) -> Result<()> {
    let printed = String::from_utf8(sandbox.eksmith(args)?)?;
    let lines = Vec::from_iter(printed.lines());
    // A first deploy lists every resource, so the picture starts at its summary.
    let summary = lines.iter().position(|line| line.contains("Plan:"));
    let shown = match summary.filter(|_| lines.len() > MOST_LINES) {
        Some(summary) => format!("…\n{}", lines[summary..].join("\n")),
        None => lines.join("\n"),
    };
    let screen = format!("$ eksmith {}\n{shown}", args.join(" "));
    crate::write(&format!("docs/images/{name}.svg"), &anstyle_svg::Term::new().render_svg(&screen))
}
