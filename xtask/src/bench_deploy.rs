//! Measures what `deploy` adds to the time that AWS itself takes.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::{Value as Json, json};

use crate::in_repository;

/// The most that a deploy may take, as a multiple of its critical path.
const OVER_CRITICAL_PATH: f64 = 1.1;
/// The most that 20 groups may take, as a multiple of what one takes.
const OVER_ONE_GROUP: f64 = 1.2;
/// The most reads of AWS a second, over any ten seconds.
const READS_A_SECOND: f64 = 22.0;

/// Times deploys on the sandbox, whose steps take AWS's times scaled down
#[derive(clap::Args)]
pub struct BenchDeploy {
    /// The share of its real time that each step takes
    #[arg(long, default_value_t = 0.1)]
    scale: f64,

    /// The eksmith to measure [default: a release build]
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
}

/// All in seconds.
struct Measured {
    took: f64,
    critical_path: f64,
    one_by_one: f64,
    peak_reads: f64,
    unchanged: f64,
    unchanged_writes: usize,
}

impl BenchDeploy {
    pub fn run(self) -> Result<()> {
        let binary = match &self.binary {
            Some(binary) => binary.canonicalize()?,
            None => {
                let mut build = Command::new(env!("CARGO"));
                build.args(["build", "--release", "--workspace", "--bin", "eksmith"]);
                ensure!(build.status()?.success(), "the build failed");
                in_repository("target/release/eksmith")
            }
        };
        let groups = |count| {
            let groups: String = (0..count).map(|n| format!("  g{n}: {{size: 1}}\n")).collect();
            format!("name: bench\nregion: us-west-2\nversion: '1.36'\nnodeGroups:\n{groups}")
        };
        println!(
            "| Config | Deploy | Critical path | Ratio | One by one | Peak reads | Unchanged |"
        );
        println!("|---|--:|--:|--:|--:|--:|--:|");
        let measure = |name: &str, config: String| {
            let it = Sandbox::start(binary.clone(), &config)?.measure(self.scale)?;
            println!(
                "| {name} | {:.1} s | {:.1} s | {:.2} | {:.1} s | {:.1}/s | {:.1} s, {} writes |",
                it.took,
                it.critical_path,
                it.took / it.critical_path,
                it.one_by_one,
                it.peak_reads,
                it.unchanged,
                it.unchanged_writes,
            );
            anyhow::Ok(it)
        };
        let reference = measure(
            "`reference.yaml`",
            fs::read_to_string(in_repository("examples/reference.yaml"))?,
        )?;
        let (one, twenty) = (measure("1 group", groups(1))?, measure("20 groups", groups(20))?);
        println!("\n20 groups take {:.2} times as long as one.", twenty.took / one.took);

        ensure!(
            reference.took <= reference.critical_path * OVER_CRITICAL_PATH,
            "too far over the critical path"
        );
        ensure!(twenty.took <= one.took * OVER_ONE_GROUP, "20 groups are too slow");
        for it in [reference, one, twenty] {
            ensure!(it.peak_reads <= READS_A_SECOND, "polling is too fast");
            ensure!(it.unchanged_writes == 0, "an unchanged deploy wrote");
        }
        Ok(())
    }
}

/// A sandbox and a project in it, which go when it is dropped.
struct Sandbox {
    process: Child,
    env: BTreeMap<String, String>,
    binary: PathBuf,
    project: tempfile::TempDir,
}

impl Sandbox {
    fn start(binary: PathBuf, config: &str) -> Result<Self> {
        let project = tempfile::tempdir()?;
        fs::write(project.path().join("eksmith.yaml"), config)?;
        let mut serve = Command::new("python3");
        serve.arg(in_repository("tests/sandbox/run.py")).arg("--serve");
        let mut process = serve.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let mut greeting = String::new();
        BufReader::new(process.stdout.as_mut().context("no stdout")?).read_line(&mut greeting)?;
        let mut greeting: Json =
            serde_json::from_str(&greeting).context("the sandbox did not start")?;
        Ok(Self { process, env: serde_json::from_value(greeting["env"].take())?, binary, project })
    }

    fn measure(&self, scale: f64) -> Result<Measured> {
        self.eksmith(&["lock"])?;
        self.eksmith(&["synth"])?;
        self.call("POST /timing", json!({"scale": scale}))?;
        let (took, report, requests) = self.deploy()?;
        let (unchanged, _, second_requests) = self.deploy()?;

        // The report lists each step after all that it needs.
        let assembly = fs::read(self.project.path().join("eksmith.out/assembly.json"))?;
        let assembly: Json = serde_json::from_slice(&assembly)?;
        let (mut ends, mut one_by_one) = (BTreeMap::new(), 0.0);
        for timing in items(&report["steps"]) {
            let name = timing["step"].as_str().context("a step has no name")?;
            let step = &assembly["steps"][name];
            let seconds = match step["stackName"].as_str() {
                Some(stack) => self.seconds_in_cloudformation(stack)?,
                None => number(&timing["seconds"]),
            };
            let needs = items(&step["needs"]).filter_map(|need| ends.get(need.as_str()?).copied());
            ends.insert(name, needs.fold(0.0, f64::max) + seconds);
            one_by_one += seconds;
        }

        let reads: Vec<_> = items(&requests)
            .filter(|it| it["write"] == false)
            .map(|it| number(&it["time"]))
            .collect();
        let within_ten_seconds =
            |from: &f64| reads.iter().filter(|at| (*from..from + 10.0).contains(at)).count();
        Ok(Measured {
            took,
            critical_path: ends.into_values().fold(0.0, f64::max),
            one_by_one,
            peak_reads: reads.iter().map(within_ten_seconds).max().unwrap_or(0) as f64 / 10.0,
            unchanged,
            unchanged_writes: items(&second_requests).filter(|it| it["write"] == true).count(),
        })
    }

    /// From the start of its creation to the end, by the stack's own events. So the time for its
    /// change set, and any lag in seeing the end, count against eksmith.
    fn seconds_in_cloudformation(&self, stack: &str) -> Result<f64> {
        let reply =
            self.call("POST /aws/cloudformation/DescribeStackEvents", json!({"StackName": stack}))?;
        let when = |status: &str| {
            let mut events = items(&reply["StackEvents"]);
            let event = events
                .find(|it| it["LogicalResourceId"] == stack && it["ResourceStatus"] == status);
            event
                .and_then(|it| it["Timestamp"].as_f64())
                .with_context(|| format!("{stack} was never {status}"))
        };
        Ok(when("CREATE_COMPLETE")? - when("CREATE_IN_PROGRESS")?)
    }

    /// The seconds that the whole process takes, its report, and its requests.
    fn deploy(&self) -> Result<(f64, Json, Json)> {
        self.call("DELETE /requests", json!({}))?;
        let started = Instant::now();
        let report = self.eksmith(&["deploy", "--yes", "--output", "json"])?;
        let took = started.elapsed().as_secs_f64();
        Ok((took, serde_json::from_slice(&report)?, self.call("GET /requests", json!({}))?))
    }

    fn eksmith(&self, args: &[&str]) -> Result<Vec<u8>> {
        let mut command = Command::new(&self.binary);
        for (name, _) in
            env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("AWS_"))
        {
            command.env_remove(name);
        }
        let ended = command.args(args).envs(&self.env).current_dir(&self.project).output()?;
        ensure!(ended.status.success(), "{}", String::from_utf8_lossy(&ended.stderr));
        Ok(ended.stdout)
    }

    /// Calls the control API.
    fn call(&self, route: &str, body: Json) -> Result<Json> {
        let host = self.env["EKSMITH_SANDBOX"].trim_start_matches("http://");
        let (mut stream, body) = (TcpStream::connect(host)?, body.to_string());
        write!(stream, "{route} HTTP/1.0\r\nContent-Length: {}\r\n\r\n{body}", body.len())?;
        let mut reply = String::new();
        stream.read_to_string(&mut reply)?;
        let (head, body) = reply.split_once("\r\n\r\n").context("the reply is not HTTP")?;
        ensure!(head.contains(" 200 "), "{route}: {body}");
        Ok(serde_json::from_str(body)?)
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        self.process.wait().ok();
    }
}

fn items(array: &Json) -> impl Iterator<Item = &Json> {
    array.as_array().into_iter().flatten()
}

fn number(value: &Json) -> f64 {
    value.as_f64().unwrap_or_default()
}
