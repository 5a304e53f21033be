//! Runs eksmith against the sandbox.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::Value as Json;

use crate::in_repository;

/// A sandbox and a project in it, which go when it is dropped.
pub struct Sandbox {
    process: Child,
    env: BTreeMap<String, String>,
    /// Further variables for eksmith.
    pub more_env: &'static [(&'static str, &'static str)],
    binary: PathBuf,
    project: tempfile::TempDir,
}

impl Sandbox {
    pub fn start(binary: PathBuf, config: &str) -> Result<Self> {
        let project = tempfile::tempdir()?;
        fs::write(project.path().join("eksmith.yaml"), config)?;
        let mut serve = Command::new("python3");
        serve.arg(in_repository("tests/sandbox/run.py")).arg("--serve");
        let mut process = serve.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let mut greeting = String::new();
        BufReader::new(process.stdout.as_mut().context("no stdout")?).read_line(&mut greeting)?;
        let mut greeting: Json =
            serde_json::from_str(&greeting).context("the sandbox did not start")?;
        let env = serde_json::from_value(greeting["env"].take())?;
        Ok(Self { process, env, more_env: &[], binary, project })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.project.path().join(name)
    }

    /// Runs eksmith in the project, and gives its stdout.
    pub fn eksmith(&self, args: &[&str]) -> Result<Vec<u8>> {
        let mut command = Command::new(&self.binary);
        for (name, _) in
            env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("AWS_"))
        {
            command.env_remove(name);
        }
        command.args(args).envs(&self.env).envs(self.more_env.iter().copied());
        let ended = command.current_dir(&self.project).output()?;
        ensure!(ended.status.success(), "{}", String::from_utf8_lossy(&ended.stderr));
        Ok(ended.stdout)
    }

    /// Calls the control API.
    pub fn call(&self, route: &str, body: Json) -> Result<Json> {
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
