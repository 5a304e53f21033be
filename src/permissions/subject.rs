//! What a policy is worked out from, and the ARNs that are known before anything is made.

use eksmith_constructs::assembly::{Action, Assembly, Group, Identity, Stack};
use eksmith_constructs::catalogue::resource_kinds;
use eksmith_constructs::lock::{Asked, Lock};
use eksmith_constructs::names::partition;
use serde_json::Value as Json;

use super::Policy;
use super::policy::Condition;
use crate::json::{entries, items};

const ROLE: &str = "AWS::IAM::Role";

/// A template near the limit of 51,200 bytes may pass it with what it keeps during an update.
const LARGE_TEMPLATE: usize = 40_000;

/// The services whose calls go to the cluster's region.
const REGIONAL: &str = "autoscaling cloudformation ec2 eks elasticfilesystem elasticloadbalancing events \
                        fsx kms logs secretsmanager servicequotas sqs ssm";

pub struct Subject<'a> {
    pub assembly: &'a Assembly,
    /// What `lock` looks up.
    pub asked: &'a [Asked],
    pub lock: &'a Lock,
}

impl<'a> Subject<'a> {
    pub(super) fn cluster(&self) -> &'a Identity {
        &self.assembly.cluster
    }

    /// Each with the name of its step.
    pub(super) fn stacks(&self) -> impl Iterator<Item = (&'a str, &'a Stack)> + use<'a> {
        self.assembly.steps.iter().filter_map(|(name, step)| match &step.action {
            Action::Stack(stack) => Some((name.as_str(), stack)),
            _ => None,
        })
    }

    /// The resources of every stack.
    pub(super) fn resources(&self) -> impl Iterator<Item = &'a Json> + use<'a> {
        self.stacks().flat_map(|(_, stack)| entries(&stack.template["Resources"])).map(|(_, it)| it)
    }

    /// The resources that the caller makes through the EKS API.
    pub(super) fn direct_resources(&self) -> impl Iterator<Item = &'a Json> + use<'a> {
        let calls = self.assembly.steps.values().filter_map(|step| match &step.action {
            Action::DirectApi(call) => Some(&call.resources),
            _ => None,
        });
        calls.flat_map(entries).map(|(_, it)| it)
    }

    pub(super) fn has(&self, kind: &str) -> bool {
        self.resources().any(|it| it["Type"] == kind)
    }

    pub(super) fn groups(&self) -> impl Iterator<Item = &'a Group> + use<'a> {
        self.stacks().filter_map(|(_, stack)| stack.group.as_ref())
    }

    pub(super) fn has_managed_group(&self) -> bool {
        self.groups().any(|group| group.managed)
    }

    pub(super) fn has_block(&self) -> bool {
        self.stacks().any(|(_, stack)| stack.template.to_string().contains("\"capacity-block\""))
    }

    pub(super) fn has_large_template(&self) -> bool {
        self.stacks().any(|(_, stack)| stack.template.to_string().len() > LARGE_TEMPLATE)
    }

    /// An ARN in the cluster's partition, region and account. Until it is locked, any account will do.
    pub(super) fn arn(&self, service: &str, resource: &str) -> String {
        let Identity { region, account, .. } = self.cluster();
        let account = account.as_deref().unwrap_or("*");
        let place = match service {
            "s3" => ":".to_owned(),
            "iam" => format!(":{account}"),
            "ssm" if resource.starts_with("parameter/aws/service/") => format!("{region}:"),
            _ => format!("{region}:{account}"),
        };
        format!("arn:{}:{service}:{place}:{resource}", partition(region))
    }

    /// An SSM parameter, from its name or its ARN.
    pub(super) fn parameter(&self, name: &str) -> String {
        match name.starts_with("arn:") {
            true => name.to_owned(),
            // What follows a colon is a version or a label.
            false => self.arn(
                "ssm",
                &format!(
                    "parameter/{}",
                    name.trim_start_matches('/').split(':').next().unwrap_or(name)
                ),
            ),
        }
    }

    /// A secret of Secrets Manager, whose ARN ends in six random characters.
    pub(super) fn secret(&self, id: &str) -> Vec<String> {
        let arn = if id.starts_with("arn:") {
            id.to_owned()
        } else {
            self.arn("secretsmanager", &format!("secret:{id}"))
        };
        vec![format!("{arn}-??????"), arn]
    }

    /// The last part of the ARN of each role that it makes.
    pub(super) fn own_roles(&self) -> Vec<String> {
        let made = self.resources().filter(|it| it["Type"] == ROLE).map(|it| &it["Properties"]);
        let mut made = Vec::from_iter(made);
        // Most roles differ in neither.
        made.dedup_by_key(|it| (it["Path"].clone(), it["RoleName"].clone()));
        let names = made.into_iter().flat_map(|it| self.paths_and_names(ROLE, it, "RoleName"));
        names.map(|name| format!("role{name}")).collect()
    }

    /// The roles that its resources hand to a service: its own, any that a built-in construct may
    /// make, and those that it names.
    pub(super) fn roles(&self) -> Vec<String> {
        let built_in = self.generated_names(ROLE).into_iter().map(|name| format!("role/{name}"));
        let own = self.own_roles().into_iter().chain(built_in);
        let mut roles = Vec::from_iter(own.map(|it| self.arn("iam", &it)));
        for resource in self.resources().chain(self.direct_resources()) {
            let properties = &resource["Properties"];
            // A name does not show its role's path.
            for name in items(&properties["Roles"]).iter().filter_map(Json::as_str) {
                roles.extend(
                    ["role", "role/*"].map(|path| self.arn("iam", &format!("{path}/{name}"))),
                );
            }
            named_roles(properties, &mut roles);
        }
        // A group that keeps the launch template that it was adopted with names its role only there.
        let adopted = self.lock.adopted.values().map(|it| &it.settings["role"]["arn"]);
        roles.extend(adopted.filter_map(Json::as_str).map(str::to_owned));
        roles
    }

    /// Patterns for the name in the property `key`, or else for those that CloudFormation gives.
    pub(super) fn names(&self, kind: &str, properties: &Json, key: &str) -> Vec<String> {
        match &properties[key] {
            Json::Null => self.generated_names(kind),
            given => vec![pattern(given).unwrap_or_else(|| "*".to_owned())],
        }
    }

    pub(super) fn paths_and_names(&self, kind: &str, properties: &Json, key: &str) -> Vec<String> {
        let path = properties.get("Path").map_or(Some("/".to_owned()), pattern);
        let path = path.unwrap_or_else(|| "/*".to_owned());
        self.names(kind, properties, key).iter().map(|name| format!("{path}{name}")).collect()
    }

    /// Allows an action on these ARNs. What a pattern matches must not be tagged as another cluster's.
    pub(super) fn allow_on(
        &self,
        policy: &mut Policy,
        action: &str,
        arns: impl IntoIterator<Item = String>,
    ) {
        let (patterns, exact): (Vec<_>, Vec<_>) =
            arns.into_iter().partition(|arn| arn.ends_with('*'));
        policy.allow_if(self.unless_anothers(), action, patterns);
        policy.allow(action, exact);
    }

    /// Allows an action as narrowly as its service alone tells: on the cluster, or in its region.
    pub(super) fn allow(&self, policy: &mut Policy, action: &str) {
        let (Identity { name, .. }, service) = (self.cluster(), service_of(action));
        if service == "eks" && resource_kinds(action).next().is_some() {
            let parts = "access-entry addon capability fargateprofile identityproviderconfig nodegroup \
                         podidentityassociation";
            let parts = parts.split(' ').map(|kind| format!("{kind}/{name}/*"));
            policy.allow(
                action,
                parts.chain([format!("cluster/{name}")]).map(|it| self.arn("eks", &it)),
            );
        } else {
            let is_regional = REGIONAL.split(' ').any(|it| it == service);
            let verb = action.rsplit(':').next().unwrap_or(action);
            let only_reads = ["Describe", "Get", "List"].iter().any(|it| verb.starts_with(it));
            let condition = match (is_regional, only_reads) {
                (true, true) => self.in_region(),
                (true, false) => self.in_region_unless_anothers(),
                (false, true) => Condition::new(),
                (false, false) => self.unless_anothers(),
            };
            policy.allow_if(condition, action, ["*".to_owned()]);
        }
    }
}

pub(super) fn service_of(action: &str) -> &str {
    action.split(':').next().unwrap_or(action)
}

/// Text as it stands, or an `Fn::Sub` with a `*` for each variable.
pub(super) fn pattern(value: &Json) -> Option<String> {
    if let Some(text) = value.as_str() {
        return Some(text.to_owned());
    }
    let text = value["Fn::Sub"].as_str().or(value["Fn::Sub"][0].as_str())?;
    let mut pieces = text.split("${");
    let start = pieces.next()?.to_owned();
    Some(pieces.fold(start, |done, piece| done + "*" + piece.split_once('}').map_or("", |it| it.1)))
}

/// Adds each role's ARN in a property such as `RoleArn` or `NodeRole`. Pods assume a target role
/// themselves.
fn named_roles(properties: &Json, found: &mut Vec<String>) {
    for (key, value) in entries(properties).filter(|(key, _)| *key != "TargetRoleArn") {
        let arn = pattern(value).filter(|it| key.contains("Role") && it.starts_with("arn:"));
        found.extend(arn.filter(|it| it.contains(":role/")));
        named_roles(value, found);
    }
    items(properties).iter().for_each(|item| named_roles(item, found));
}
