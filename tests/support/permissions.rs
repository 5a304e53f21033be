//! The policies that `eksmith permissions` prints.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use serde_json::{Value as Json, json};

use super::{Project, Run, Sandbox, tool};

/// Clusters that between them make eksmith call all that it can.
pub const EVERY_CALL: [&str; 2] =
    [include_str!("every_call/own.yaml"), include_str!("every_call/attached.yaml")];

impl Project {
    #[track_caller]
    pub fn policy(&self, arguments: &[&str]) -> Json {
        self.eksmith(&["permissions"]).args(arguments).succeeds().json()
    }
}

pub fn actions_of(policy: &Json) -> BTreeSet<String> {
    let statements = policy["Statement"].as_array().unwrap().iter();
    statements
        .flat_map(|it| it["Action"].as_array().unwrap())
        .map(|it| it.as_str().unwrap().to_owned())
        .collect()
}

/// Those of `calls` that `commands` are allowed for no cluster.
pub fn never_allowed(calls: BTreeSet<String>, commands: &[&str]) -> Vec<String> {
    let large = format!(
        "resources: {{Big: {{Type: AWS::SNS::Topic, Metadata: {{a: {}}}}}}}",
        "a".repeat(45_000)
    );
    let policies =
        EVERY_CALL.map(|config| Project::new(format!("{config}{large}")).policy(commands));
    let allowed = Vec::from_iter(policies.iter().flat_map(actions_of));
    let is_allowed = |call: &String| {
        allowed
            .iter()
            .any(|it| it.strip_suffix('*').map_or(it == call, |start| call.starts_with(start)))
    };
    calls.into_iter().filter(|call| !is_allowed(call)).collect()
}

impl Sandbox {
    /// Asserts that `permissions` knows each call since the log was last cleared, and clears the log.
    #[track_caller]
    pub fn assert_calls_are_documented(&self, commands: &[&str]) {
        let log = self.get("requests");
        let calls = log.as_array().unwrap().iter().map(|call| {
            let operation =
                call["operation"].as_str().unwrap().replace("ListObjectsV2", "ListBucket");
            format!("{}:{operation}", call["service"].as_str().unwrap().replace('-', ""))
        });
        let calls = BTreeSet::from_iter(calls);
        assert!(!calls.is_empty());
        assert_eq!(never_allowed(calls, commands), [""; 0], "for {commands:?}");
        self.request("DELETE", "requests", "");
    }

    /// A command, run as the role `ci` with only the policies that `permissions` prints for it.
    #[track_caller]
    pub fn least_privileged(&self, project: &Project, arguments: &[&str]) -> Command {
        let policy = project.policy(&[arguments[0], "--split"]);
        let env = self.post("credentials", json!({"role": "ci", "policy": policy}))["env"].take();
        let mut command = project.eksmith(arguments);
        command.envs(serde_json::from_value::<BTreeMap<String, String>>(env).unwrap());
        command
    }

    /// Makes each of `calls`, a `[service, method, request]`, under `policy`. Gives the denied actions.
    #[track_caller]
    pub fn denied(&self, policy: &Json, calls: &Json) -> Vec<String> {
        let script = "import contextlib, json, sys, botocore.exceptions, botocore.session
session = botocore.session.get_session()
for service, method, request in json.loads(sys.argv[1]):
    with contextlib.suppress(botocore.exceptions.ClientError):
        getattr(session.create_client(service, 'us-west-2'), method)(**request)";
        let env = self.post("credentials", json!({"role": "ci", "policy": policy}))["env"].take();
        let env = serde_json::from_value::<BTreeMap<String, String>>(env).unwrap();
        tool("python")
            .args(["-c", script, &calls.to_string()])
            .envs(&self.env)
            .envs(env)
            .succeeds();
        let denials = self.get("denials");
        self.request("DELETE", "denials", "");
        let actions = denials.as_array().unwrap().iter().map(|it| it["action"].as_str().unwrap());
        actions.map(str::to_owned).collect()
    }

    /// eksmith does without some reads, so a command's success does not show this.
    #[track_caller]
    pub fn assert_nothing_was_denied(&self) {
        assert_eq!(self.get("denials"), json!([]));
    }
}
