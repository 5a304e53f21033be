//! `eksmith permissions`. The end-to-end tests deploy each example under the policy that it prints.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::{Value as Json, json};

use crate::support::permissions::{EVERY_CALL, actions_of, never_allowed};
use crate::support::{Project, Run, examples, repository, tool};

const HEAD: &str = "name: demo\nregion: us-west-2\nversion: '1.36'\naccount: '111122223333'\n";

/// Each call names its action, for the error that a denial gives.
fn calls_under(path: &Path) -> BTreeSet<String> {
    if let Ok(entries) = fs::read_dir(path) {
        return entries.flat_map(|entry| calls_under(&entry.unwrap().path())).collect();
    }
    let source = fs::read_to_string(path).unwrap();
    let is_action = |word: &&str| {
        word.split_once(':').is_some_and(|(service, name)| {
            service.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
                && name.starts_with(char::is_uppercase)
                && name.chars().all(char::is_alphanumeric)
        })
    };
    let words = source.split("#[cfg(test)]").next().unwrap().split('"');
    words.filter(is_action).map(str::to_owned).collect()
}

/// The resources on which a policy allows an action.
fn resources(policy: &Json, action: &str) -> Vec<String> {
    let list = |it: &Json| {
        Vec::from_iter(it.as_array().unwrap().iter().map(|it| it.as_str().unwrap().to_owned()))
    };
    let statements = policy["Statement"].as_array().unwrap().iter();
    let allowing = statements.filter(|it| list(&it["Action"]).iter().any(|it| it == action));
    allowing.flat_map(|it| list(&it["Resource"])).collect()
}

#[test]
fn each_call_in_the_source_is_allowed_to_its_command() {
    let all = ["status", "destroy", "node-config", "adopt", "release"];
    for (folder, commands) in [
        ("ops/lock", &["lock"][..]),
        ("ops/direct", &["deploy"]),
        ("ops/nodes", &["deploy"]),
        ("ops/deploy", &["deploy"]),
        ("ops/destroy", &["destroy"]),
        ("ops", &all),
        ("live", &all),
        ("clients", &all),
    ] {
        let called = calls_under(&repository("src").join(folder));
        assert!(called.len() > 5);
        assert_eq!(never_allowed(called, commands), [""; 0], "{folder}");
    }
}

#[test]
fn iam_knows_each_name_and_that_the_reading_commands_only_read() {
    let configs = examples().into_iter().map(|name| crate::support::example(&name));
    let more = [EVERY_CALL[0], EVERY_CALL[1], include_str!("iam_names.yaml")].map(str::to_owned);
    let out = Project::empty();
    let mut files = Vec::new();
    for (number, config) in configs.chain(more).enumerate() {
        let project = Project::new(config);
        for (name, arguments) in [
            ("reads", &["lock", "diff", "drift", "status", "kubeconfig", "import"][..]),
            ("writes", &["destroy", "node-config", "adopt", "release"]),
            ("role", &["--deploy-role"]),
        ] {
            files.push(out.path(&format!("{name}-{number}.json")));
            fs::write(&files[files.len() - 1], project.policy(arguments).to_string()).unwrap();
        }
    }
    tool("python").arg(repository("tests/cli/iam_names.py")).args(files).succeeds();
}

#[test]
fn it_allows_only_what_this_config_has_and_only_on_its_own_names() {
    let bare = Project::new(HEAD).policy(&["deploy"]);
    for service in ["sqs", "kms", "s3", "autoscaling", "logs", "secretsmanager"] {
        assert!(!actions_of(&bare).iter().any(|it| it.starts_with(service)), "{service}");
    }
    assert_eq!(resources(&bare, "iam:PassRole"), resources(&bare, "iam:CreateRole"));
    assert!(resources(&bare, "eks:DeleteCluster").iter().all(|it| it.contains("/demo")));
    assert!(actions_of(&bare).contains("route53:AssociateVPCWithHostedZone"));
    assert!(
        !actions_of(&Project::new(HEAD).policy(&["destroy"]))
            .iter()
            .any(|it| it.contains(":Create"))
    );

    let project = Project::new(format!(
        "{HEAD}nodeGroups: {{web: {{role: {{arn: 'arn:aws:iam::111122223333:role/team/nodes'}}}}}}
resources:
  Data: {{Type: AWS::S3::Bucket, Properties: {{BucketName: team-data}}}}
  Topic: {{Type: AWS::SNS::Topic, Properties: {{DisplayName: '{{{{resolve:ssm:/team/name:2}}}}'}}}}
  Hook: {{Type: Custom::Hook, Properties: {{ServiceToken: 'arn:aws:lambda:us-west-2:111122223333:function:a'}}}}"
    ));
    let policy =
        project.eksmith(&["permissions"]).succeeds().says("no permissions for Custom::Hook").json();
    assert_eq!(resources(&policy, "s3:CreateBucket"), ["arn:aws:s3:::team-data"]);
    assert!(
        resources(&policy, "iam:PassRole")
            .contains(&"arn:aws:iam::111122223333:role/team/nodes".into())
    );
    assert!(
        resources(&policy, "ssm:GetParameters")
            .iter()
            .any(|it| it.ends_with(":parameter/team/name"))
    );
    assert!(
        actions_of(&policy).contains("sns:CreateTopic") && !policy.to_string().contains("s3tables")
    );
}

#[test]
fn no_name_of_a_neighbour_matches_and_a_new_group_needs_no_new_policy() {
    let matches = |policy: &Json, action: &str, name: &str| {
        resources(policy, action).iter().any(|arn| {
            let pattern = arn.splitn(6, ':').last().unwrap();
            pattern.strip_suffix('*').map_or(pattern == name, |start| name.starts_with(start))
        })
    };
    for name in ["prod", "ml-platform-production"] {
        let config = HEAD.replace("demo", name)
            + "autoMode: true\nstorage: {buckets: {data: {}}}\nnodeGroups:\n  web: {type: selfManaged}\n";
        let policy = Project::new(&config).policy(&[]);
        for (action, form) in [
            ("cloudformation:DeleteStack", "stack/eksmith-NAME-cluster/1"),
            ("cloudformation:CreateChangeSet", "stack/eksmith-NAME-nodes-gpu/1"),
            ("iam:PassRole", "role/eksmith-NAME-cluster-ClusterRole-1"),
            ("iam:PutRolePolicy", "role/eksmith-NAME-account-a-b-Role-1"),
            (
                "iam:DeleteInstanceProfile",
                "instance-profile/eksmith-NAME-nodes-gpu-InstanceProfile-1",
            ),
            ("s3:DeleteBucket", "eksmith-NAME-store-buckets-data-bucket-1"),
        ] {
            assert!(matches(&policy, action, &form.replace("NAME", name)), "{action}");
            // Of so long a name, a profile of Karpenter's may keep too little to tell.
            if name == "prod" || action != "iam:DeleteInstanceProfile" {
                let neighbours = form.replace("NAME", &format!("{name}-eu"));
                assert!(!matches(&policy, action, &neighbours), "{action} {neighbours}");
            }
        }
        assert_eq!(Project::new(config + "  api: {type: selfManaged}").policy(&[]), policy);
    }
}

#[test]
fn a_policy_may_be_put_only_on_the_roles_that_the_cluster_makes() {
    let project = Project::new(format!(
        "{HEAD}controlPlane: {{roleArn: 'arn:aws:iam::111122223333:role/cluster'}}
nodeGroups: {{web: {{role: {{arn: 'arn:aws:iam::111122223333:role/nodes'}}}}}}
resources:
  App: {{Type: AWS::IAM::Role, Properties: {{RoleName: app, AssumeRolePolicyDocument: {{}}}}}}
  Reads: {{Type: AWS::IAM::RolePolicy, Properties: {{RoleName: {{Ref: App}}, PolicyName: reads}}}}"
    ));
    let roles = resources(&project.policy(&[]), "iam:PutRolePolicy");
    assert_eq!(roles, ["arn:aws:iam::111122223333:role/app"]);
}

#[test]
fn with_a_deploy_role_the_caller_makes_nothing_itself() {
    let role = "arn:aws:iam::111122223333:role/stacks";
    let project = Project::new(format!("{HEAD}deployRole: {role}\nnodeGroups: {{web: {{}}}}"));
    let (caller, stacks) = (project.policy(&["deploy"]), project.policy(&["--deploy-role"]));
    assert_eq!(resources(&caller, "iam:PassRole"), [role]);
    for action in ["iam:CreateRole", "ec2:CreateVpc", "ec2:RunInstances", "eks:CreateCluster"] {
        assert!(
            actions_of(&stacks).contains(action) && !actions_of(&caller).contains(action),
            "{action}"
        );
    }
}

#[test]
fn a_split_policy_allows_the_same_in_parts_that_iam_takes() {
    let project = Project::example("reference");
    let whole = project.eksmith(&["permissions"]).succeeds();
    let whole = whole.says("inline policies 10240 together. `--split` divides it").json();
    let parts = project.policy(&["--split"]);
    let parts = parts.as_array().unwrap();
    assert!(parts.iter().all(|part| part.to_string().len() <= 6144));
    assert!(parts.len() <= 3, "a role takes ten, and needs room for others");
    let statements =
        Vec::from_iter(parts.iter().flat_map(|part| part["Statement"].as_array().unwrap()));
    let joined = json!({"Statement": statements});
    for action in actions_of(&whole).union(&actions_of(&joined)) {
        let [before, after] =
            [&whole, &joined].map(|it| BTreeSet::from_iter(resources(it, action)));
        assert_eq!(before, after, "{action}");
    }
}
