//! The local stand-in for AWS.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

use serde::Deserialize;
use serde_json::Value as Json;

use super::{Project, isolated, repository};

/// Servers whose last sandbox has ended. Each starts its next one far sooner than a new server would,
/// and they stop with this process.
static IDLE: Mutex<Vec<Child>> = Mutex::new(Vec::new());

/// A running sandbox, which stops when dropped.
pub struct Sandbox {
    server: Option<Child>,
    /// The variables that point AWS clients at it, and put its tools on the path.
    pub env: BTreeMap<String, String>,
}

impl Sandbox {
    pub fn start() -> Self {
        #[derive(Deserialize)]
        struct Greeting {
            env: BTreeMap<String, String>,
        }

        let idle = IDLE.lock().unwrap().pop();
        let mut server = idle.unwrap_or_else(|| {
            isolated("python3")
                .arg(repository("tests/sandbox/run.py"))
                .arg("--serve")
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
                .expect("the sandbox needs python3")
        });
        let mut line = String::new();
        BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let Greeting { env } = serde_json::from_str(&line).expect("the sandbox did not start");
        Self { server: Some(server), env }
    }

    /// A project with `config` as its `eksmith.yaml`, whose commands reach this sandbox.
    pub fn project(&self, config: impl AsRef<[u8]>) -> Project {
        Project::new(config).with_env(&self.env)
    }

    /// The same, for `examples/NAME.yaml`.
    pub fn example(&self, name: &str) -> Project {
        Project::example(name).with_env(&self.env)
    }

    /// Any program, pointed at this sandbox.
    pub fn command(&self, program: &str) -> Command {
        let mut command = isolated(program);
        command.envs(&self.env);
        command
    }

    /// Reads from the control API.
    #[track_caller]
    pub fn get(&self, path: &str) -> Json {
        self.request("GET", path, "")
    }

    /// Writes to the control API.
    #[track_caller]
    pub fn post(&self, path: &str, body: Json) -> Json {
        self.request("POST", path, &body.to_string())
    }

    /// Calls the control API at `path` below `$EKSMITH_SANDBOX`, and asserts that it agrees.
    #[track_caller]
    pub fn request(&self, method: &str, path: &str, body: &str) -> Json {
        let base = self.env["EKSMITH_SANDBOX"].trim_start_matches("http://").trim_end_matches('/');
        let (host, prefix) = base.split_at(base.find('/').unwrap_or(base.len()));
        let target = format!("{prefix}/{}", path.trim_start_matches('/'));
        // HTTP/1.0, so that the reply is unchunked and ends with the connection.
        let request = format!(
            "{method} {target} HTTP/1.0\r\nHost: {host}\r\nContent-Type: application/json\r\n\
             Content-Length: {}\r\n\r\n{body}",
            body.len()
        );
        let mut stream = TcpStream::connect(host).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        let (head, body) = reply.split_once("\r\n\r\n").expect("an HTTP reply");
        let status = head.split(' ').nth(1).unwrap_or_default();
        assert!(status.starts_with('2'), "{method} {target}: {reply}");
        if body.is_empty() { Json::Null } else { serde_json::from_str(body).unwrap() }
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        let Some(mut server) = self.server.take() else { return };
        // What a failed test left running might still write to the cluster.
        if !std::thread::panicking() && writeln!(server.stdin.as_mut().unwrap()).is_ok() {
            IDLE.lock().unwrap().push(server);
        } else {
            server.wait().ok();
        }
    }
}
