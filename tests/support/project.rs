//! A temporary project, and the binary run inside it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value as Json;
use tempfile::TempDir;

use super::{example, isolated, repository};

/// A temporary folder to run eksmith in.
pub struct Project {
    folder: TempDir,
    env: BTreeMap<String, String>,
}

impl Project {
    /// An empty folder.
    pub fn empty() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), env: BTreeMap::new() }
    }

    /// A folder with `config` as its `eksmith.yaml`.
    pub fn new(config: impl AsRef<[u8]>) -> Self {
        let project = Self::empty();
        project.write("eksmith.yaml", config);
        project
    }

    /// A folder with `examples/NAME.yaml` as its `eksmith.yaml`.
    pub fn example(name: &str) -> Self {
        Self::new(example(name))
    }

    /// A copy of `examples/environments`.
    pub fn environments() -> Self {
        let project = Self::empty();
        let files = eksmith::project::folder::contents(&repository("examples/environments"));
        files.unwrap().iter().for_each(|(name, content)| project.write(name, content));
        project
    }

    /// The crate that `init --rust` writes. All of them share one build, so only one may run at a time.
    pub fn program(preset: &str) -> Self {
        let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("programs");
        let env = [("CARGO_TARGET_DIR", target.to_str().unwrap()), ("INSTA_UPDATE", "no")];
        let env = env.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
        let project = Self::empty().with_env(&env);
        project.eksmith(&["init", "--rust", "--name", "demo", "--preset", preset]).succeeds();
        // So that it builds the same versions as the workspace does.
        fs::copy(repository("Cargo.lock"), project.path("Cargo.lock")).unwrap();
        project
    }

    /// Sets variables for every command, such as those of a sandbox.
    pub fn with_env(mut self, env: &BTreeMap<String, String>) -> Self {
        self.env.extend(env.clone());
        self
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Replaces the first `old` in a file, which must hold one.
    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{name} does not hold {old:?}:\n{text}");
        self.write(name, text.replacen(old, new, 1));
    }

    /// Any program, to be run in this folder with a kubeconfig of its own.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = isolated(program);
        command.current_dir(self.root()).envs(&self.env).stdin(Stdio::null());
        command.env("KUBECONFIG", self.path("kubeconfig"));
        command
    }

    /// The binary under test.
    pub fn eksmith(&self, args: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_eksmith"));
        command.args(args);
        // No public authority signs anything in the sandbox, and loading them all is slow.
        if self.env.contains_key("EKSMITH_SANDBOX") {
            command.env("SSL_CERT_FILE", "/dev/null").env_remove("SSL_CERT_DIR");
        }
        command
    }

    /// The same, for a snapshot, whose header lists the variables and must not hold this folder.
    pub fn offline(&self, args: &[&str]) -> Command {
        let mut command = isolated(env!("CARGO_BIN_EXE_eksmith"));
        command.current_dir(self.root()).args(args);
        command
    }

    /// Runs git with no settings but a name, and gives its stdout.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        let mut git = self.command("git");
        git.env("GIT_CONFIG_GLOBAL", "/dev/null");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
        git.args(args).succeeds().stdout
    }

    /// Commits every file, to a new repository if need be.
    #[track_caller]
    pub fn commit(&self) {
        self.git(&["init", "-q"]);
        self.git(&["add", "."]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "A change"]);
    }

    /// Runs kubectl with the kubeconfig that `eksmith kubeconfig` wrote, and gives its stdout.
    #[track_caller]
    pub fn kubectl(&self, args: &[&str]) -> String {
        self.command("kubectl").args(args).succeeds().stdout
    }
}

/// What a process left behind.
#[derive(Debug)]
pub struct Finished {
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    /// Its stdout, parsed.
    #[track_caller]
    pub fn json(&self) -> Json {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    /// Asserts that stdout or stderr holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let Self { stdout, stderr } = &self;
        assert!(
            stdout.contains(text) || stderr.contains(text),
            "no {text:?} in:\n{stdout}{stderr}"
        );
        self
    }
}

/// Runs a command to its end and asserts on its exit code.
pub trait Run {
    fn exits(&mut self, code: i32) -> Finished;

    #[track_caller]
    fn succeeds(&mut self) -> Finished {
        self.exits(0)
    }

    #[track_caller]
    fn fails(&mut self) -> Finished {
        self.exits(1)
    }
}

impl Run for Command {
    #[track_caller]
    fn exits(&mut self, code: i32) -> Finished {
        let words = std::iter::once(self.get_program()).chain(self.get_args());
        let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
        let output = self.output().unwrap_or_else(|error| panic!("cannot run {line}: {error}"));
        let [stdout, stderr] = [&output.stdout, &output.stderr]
            .map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        assert_eq!(output.status.code(), Some(code), "{line}\n{stdout}{stderr}");
        Finished { stdout, stderr }
    }
}
