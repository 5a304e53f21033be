//! Runs the `helm` program against one cluster, whatever the environment says.

use std::io::Write;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;
use tempfile::{NamedTempFile, TempDir};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use tokio::sync::OnceCell;

use super::task::Task;

/// The first release that can label what it installs.
const OLDEST: (u32, u32) = (3, 13);
/// Helm rereads its token every minute.
const TOKEN_REFRESH: Duration = Duration::from_secs(10);
/// How long past its own `--timeout` Helm may take to download, and to record a failure.
const GRACE: Duration = Duration::from_secs(60);

/// Runs Helm on the first line of stdin, and stops it when stdin closes, which it does however
/// eksmith ends. `printf` is built into the shell, so the line is on no command line.
const SUPERVISOR: &str = r#"
exec 3<&0
IFS= read -r input
printf %s "$input" | helm "$@" & helm=$!
{ read -r _ <&3; kill $helm; } >/dev/null 2>&1 & watcher=$!
wait $helm; status=$?
kill $watcher
exit $status
"#;

/// Fails unless a recent enough `helm` is on the `PATH`.
pub async fn check_helm() -> Result<()> {
    major_version().await.map(drop)
}

async fn major_version() -> Result<u32> {
    static ANSWER: OnceCell<u32> = OnceCell::const_new();
    ANSWER.get_or_try_init(ask_major_version).await.copied()
}

async fn ask_major_version() -> Result<u32> {
    let fix = "install Helm 3.13 or later from https://helm.sh";
    let mut command = command("helm");
    command.args(["version", "--template", "{{.Version}}"]).stdin(Stdio::null()).kill_on_drop(true);
    let output = match tokio::time::timeout(GRACE, command.output()).await {
        Ok(Ok(output)) => output,
        Ok(Err(error)) => {
            bail!("charts need the `helm` program, which cannot be run ({error}); {fix}")
        }
        Err(_) => bail!("`helm version` did not answer within a minute"),
    };
    let said = if output.status.success() { &output.stdout } else { &output.stderr };
    let said = String::from_utf8_lossy(said);
    match parse_version(&said) {
        Some(version) if version >= OLDEST => Ok(version.0),
        _ => bail!("`helm version` says {:?}, which eksmith cannot use; {fix}", said.trim()),
    }
}

/// Drops the settings that would lead Helm to another cluster or store, or make it print Secrets.
fn command(program: &str) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if ["HELM_KUBE", "HELM_DRIVER", "HELM_DEBUG"].iter().any(|prefix| text.starts_with(prefix))
        {
            command.env_remove(&name);
        }
    }
    command
}

fn parse_version(said: &str) -> Option<(u32, u32)> {
    let mut numbers = said.trim().trim_start_matches('v').split(|c: char| !c.is_ascii_digit());
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}

/// Helm, in a private folder that holds its kubeconfig and whatever else it is given.
pub struct Helm<'a> {
    task: Task<'a>,
    folder: TempDir,
    pub major_version: u32,
}

impl<'a> Helm<'a> {
    pub async fn new(task: Task<'a>) -> Result<Self> {
        let mut folder = tempfile::Builder::new();
        #[cfg(unix)]
        folder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder =
            folder.prefix("eksmith-").tempdir().context("cannot make a temporary folder")?;
        let helm = Self { task, folder, major_version: major_version().await? };
        let user = json!({"tokenFile": helm.folder.path().join("token")});
        helm.write("kubeconfig", task.kube.kubeconfig(user).to_string().as_bytes())?;
        Ok(helm)
    }

    /// Puts a file in Helm's working folder, whole or not at all.
    pub fn write(&self, name: &str, contents: &[u8]) -> Result<()> {
        let path = self.folder.path().join(name);
        let write = || {
            std::fs::create_dir_all(path.parent().unwrap_or(self.folder.path()))?;
            let mut file = NamedTempFile::new_in(self.folder.path())?;
            file.write_all(contents)?;
            file.persist(&path).map_err(|failure| failure.error)
        };
        write().map(drop).with_context(|| format!("cannot write {}", path.display()))
    }

    /// The flag that gives Helm the rest of the task's time.
    pub fn timeout(&self) -> String {
        format!("--timeout={}s", self.task.remaining().as_secs().max(1))
    }

    /// Gives Helm one line of `input`, and returns what it printed.
    pub async fn run(&self, arguments: &[&str], input: &str) -> Result<String> {
        self.renew_token().await?;
        let mut command = command(if cfg!(unix) { "sh" } else { "helm" });
        if cfg!(unix) {
            command.args(["-c", SUPERVISOR, "helm"]);
        }
        let mut child = command
            .args(arguments)
            .current_dir(self.folder.path())
            .env("KUBECONFIG", self.folder.path().join("kubeconfig"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(!cfg!(unix))
            .spawn()
            .context("cannot run helm")?;
        let mut stdin = child.stdin.take().context("helm has no input")?;
        // If Helm ends before it has read this, its own error says why.
        stdin.write_all(format!("{input}\n").as_bytes()).await.ok();
        let _lifeline = cfg!(unix).then_some(stdin);

        let verb = arguments.first().copied().unwrap_or_default();
        let output = tokio::select! {
            output = child.wait_with_output() => output?,
            error = self.keep_token_fresh() => return Err(error),
            () = tokio::time::sleep(self.task.remaining() + GRACE) => {
                bail!("timed out waiting for `helm {verb}` to end")
            }
        };
        let said = String::from_utf8_lossy(&output.stderr);
        let cause = said.split_once("Error: ").map_or(&*said, |(_, cause)| cause).trim();
        ensure!(output.status.success(), "helm {verb} failed: {cause}");
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    async fn renew_token(&self) -> Result<()> {
        self.write("token", self.task.kube.token().await?.as_bytes())
    }

    async fn keep_token_fresh(&self) -> anyhow::Error {
        loop {
            tokio::time::sleep(TOKEN_REFRESH).await;
            if let Err(error) = self.renew_token().await {
                return error;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_compare_as_numbers() {
        assert!(parse_version("v3.9.4").unwrap() < OLDEST);
        assert_eq!(parse_version("v4.2+unreleased\n"), Some((4, 2)));
        assert_eq!(parse_version(""), None);
    }
}
