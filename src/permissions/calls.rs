//! The calls that eksmith makes itself. A test holds this table to the calls in the source.

use eksmith_constructs::assembly::{
    Action, CLUSTER_TAG, HeaderValue, Part, SecretSource, StepRole,
};
use eksmith_constructs::catalogue::handler_actions;
use eksmith_constructs::lock::Question;

use super::Command::{self, *};
use super::handlers::{self, Work};
use super::policy::{Condition, Test};
use super::{Policy, Subject};

/// The commands that make them, the clusters that need them, what they act on, and the actions.
type Calls = (&'static [Command], fn(&Subject<'_>) -> bool, On, &'static str);

#[derive(Clone, Copy)]
enum On {
    /// The cluster if EKS can limit the action to that, and otherwise anything in the region.
    Any,
    Stacks,
    /// The Auto Scaling groups of its nodes.
    Groups,
    /// What has eksmith's tag for the cluster.
    Stamped,
    /// What a controller has tagged as the cluster's.
    Leftovers,
    /// The bucket of large templates, and its objects.
    Bucket,
}

const ALWAYS: fn(&Subject<'_>) -> bool = |_| true;
const ATTACHED: fn(&Subject<'_>) -> bool = |it| it.cluster().attached.is_some();
const OWN: fn(&Subject<'_>) -> bool = |it| it.cluster().attached.is_none();
const NODES: fn(&Subject<'_>) -> bool = |it| it.groups().next().is_some();
const BLOCK: fn(&Subject<'_>) -> bool = |it| it.has_block();
const STORES: fn(&Subject<'_>) -> bool =
    |it| it.assembly.steps.values().any(|step| matches!(step.role, StepRole::Store(_)));
const LOOKS_AT_STACKS: fn(&Subject<'_>) -> bool =
    |it| asks(it, |question| matches!(question, Question::Cluster | Question::AccessStacks));

/// Those that start by reading what is deployed.
const READERS: &[Command] = &[Drift, Status, Destroy, Import, NodeConfig];

#[rustfmt::skip]
const CALLS: &[Calls] = &[
    (&[Lock, Drift, Status, Kubeconfig, Destroy, NodeConfig], ALWAYS, On::Any, "sts:GetCallerIdentity"),
    (READERS, ALWAYS, On::Any, "cloudformation:DescribeStacks cloudformation:ListStacks eks:DescribeCluster"),
    (READERS, ALWAYS, On::Stacks, "cloudformation:GetTemplate cloudformation:ListStackResources"),
    (&[Kubeconfig], ALWAYS, On::Any, "eks:DescribeCluster"),

    (&[Lock], ALWAYS, On::Any,
        "ec2:DescribeAvailabilityZones ec2:DescribeImages ec2:DescribeInstanceTypeOfferings
         ec2:DescribeInstanceTypes eks:DescribeAddonConfiguration eks:DescribeAddonVersions
         ec2:DescribeSpotPriceHistory pricing:GetProducts"),
    (&[Lock], |it| asks(it, |question| matches!(question, Question::Reservation(_))), On::Any,
        "ec2:DescribeCapacityReservations ec2:DescribeInstances"),
    (&[Lock], |it| asks(it, |question| matches!(question, Question::Vpc { .. })), On::Any,
        "ec2:DescribeRouteTables ec2:DescribeSubnets ec2:DescribeVpcEndpoints ec2:DescribeVpcs"),
    (&[Lock], |it| asks(it, |question| matches!(question, Question::FileSystem { .. })), On::Any,
        "ec2:DescribeNetworkInterfaces ec2:DescribeSecurityGroups ec2:DescribeVpcs
         elasticfilesystem:DescribeMountTargets fsx:DescribeFileSystems"),
    (&[Lock], LOOKS_AT_STACKS, On::Stacks, "cloudformation:GetTemplate"),
    (&[Lock], ALWAYS, On::Any, "cloudformation:DescribeStacks cloudformation:ListStacks"),
    (&[Lock], ATTACHED, On::Any,
        "cloudformation:GetResource ec2:DescribeInstances ec2:DescribeSecurityGroups eks:DescribeAccessEntry eks:DescribeAddon
         eks:DescribeCluster eks:DescribeNodegroup eks:ListAccessEntries eks:ListAddons
         eks:ListNodegroups iam:GetOpenIDConnectProvider"),

    (&[Drift], ALWAYS, On::Any,
        "cloudformation:GetResource ec2:DescribeAddresses eks:DescribeAddon eks:DescribePodIdentityAssociation"),
    (&[Drift, Status], NODES, On::Any,
        "autoscaling:DescribeAutoScalingGroups ec2:DescribeLaunchTemplateVersions eks:DescribeNodegroup"),
    (&[Diff], ATTACHED, On::Any, "eks:ListAccessEntries eks:ListPodIdentityAssociations"),
    (&[Diff], |it| it.cluster().direct_api.is_some(), On::Any,
        "eks:DescribeAccessEntry eks:ListAccessEntries eks:ListAddons eks:ListAssociatedAccessPolicies"),
    (&[Status], ALWAYS, On::Any, "eks:DescribeAddon eks:ListAddons"),
    // To say why a node has not joined.
    (&[Status], NODES, On::Any,
        "autoscaling:DescribeScalingActivities ec2:DescribeInstances ec2:DescribeRouteTables
         ec2:DescribeSubnets ec2:DescribeVpcEndpoints ec2:DescribeVpcs eks:ListAccessEntries"),
    (&[Status], NODES, On::Stamped, "ec2:GetConsoleOutput"),
    (&[Status], BLOCK, On::Any, "autoscaling:DescribeScheduledActions ec2:DescribeCapacityReservations"),

    (&[Roll], ALWAYS, On::Stacks,
        "cloudformation:ContinueUpdateRollback cloudformation:CreateChangeSet cloudformation:DeleteChangeSet
         cloudformation:DescribeChangeSet cloudformation:DescribeEvents cloudformation:DescribeStackEvents
         cloudformation:ExecuteChangeSet cloudformation:ListChangeSets"),
    (&[Roll], NODES, On::Groups,
        "autoscaling:CreateOrUpdateTags autoscaling:DeleteTags autoscaling:ResumeProcesses
         autoscaling:SuspendProcesses autoscaling:TerminateInstanceInAutoScalingGroup
         autoscaling:UpdateAutoScalingGroup"),
    (&[Roll], BLOCK, On::Groups, "autoscaling:DeleteScheduledAction autoscaling:PutScheduledUpdateGroupAction"),
    (&[Roll], BLOCK, On::Any, "eks:DescribeUpdate eks:UpdateNodegroupConfig"),
    (&[Deploy], OWN, On::Any, "eks:DescribeInsight eks:DescribeUpdate eks:ListInsights eks:ListUpdates"),
    // To check that the account has room.
    (&[Diff], ALWAYS, On::Any,
        "ec2:DescribeCapacityReservations ec2:DescribeInstances ec2:DescribeInternetGateways
         ec2:DescribeNatGateways ec2:DescribeSubnets ec2:DescribeVpcs
         servicequotas:GetAWSDefaultServiceQuota servicequotas:GetServiceQuota"),
    // For `--revert-drift`.
    (&[Deploy], ALWAYS, On::Any, "cloudformation:GetResourceRequestStatus cloudformation:UpdateResource"),
    (&[Deploy], NODES, On::Stamped, "ec2:DeleteLaunchTemplateVersions ec2:ModifyLaunchTemplate"),
    // For the creator's access entry, which no stack holds.
    (&[Deploy], |it| OWN(it) && (it.cluster().deploy_role.is_some() || it.has("AWS::EKS::AccessEntry")), On::Any,
        "eks:AssociateAccessPolicy eks:CreateAccessEntry eks:DescribeAccessEntry eks:DisassociateAccessPolicy
         eks:ListAccessEntries eks:ListAssociatedAccessPolicies eks:UpdateAccessEntry"),
    (&[Deploy, Destroy], |it| it.has_large_template(), On::Bucket, "s3:DeleteObject s3:ListBucket"),
    (&[Deploy], |it| it.has_large_template(), On::Bucket, "s3:GetObject s3:PutObject"),

    (&[Deploy, Destroy], ALWAYS, On::Stacks,
        "cloudformation:DeleteStack cloudformation:DescribeStackEvents cloudformation:ListChangeSets"),
    (&[Destroy], ALWAYS, On::Any,
        "ec2:DescribeInstances ec2:DescribeLaunchTemplates ec2:DescribeNetworkInterfaces
         ec2:DescribeSecurityGroups ec2:DescribeVolumes ec2:DescribeVpcEndpoints
         elasticloadbalancing:DescribeLoadBalancers elasticloadbalancing:DescribeTags
         elasticloadbalancing:DescribeTargetGroups"),
    // A stack is updated first, to delete a store with its data or to leave the owner its OIDC provider.
    (&[Destroy], |it| STORES(it) || (ATTACHED(it) && it.has("AWS::IAM::OIDCProvider")), On::Stacks,
        "cloudformation:CreateChangeSet cloudformation:DeleteChangeSet cloudformation:DescribeChangeSet
         cloudformation:DescribeEvents cloudformation:ExecuteChangeSet"),
    (&[Destroy], ALWAYS, On::Stamped, "ec2:DeleteNetworkInterface ec2:TerminateInstances"),
    (&[Destroy], OWN, On::Leftovers,
        "ec2:TerminateInstances elasticloadbalancing:DeleteLoadBalancer elasticloadbalancing:DeleteTargetGroup"),
    // What the CNI, GuardDuty and other controllers leave has no one tag in common.
    (&[Destroy], OWN, On::Any,
        "ec2:DeleteLaunchTemplate ec2:DeleteNetworkInterface ec2:DeleteSecurityGroup ec2:DeleteVpcEndpoints
         ec2:RevokeSecurityGroupEgress ec2:RevokeSecurityGroupIngress eks:DeleteFargateProfile
         eks:DeleteNodegroup eks:ListFargateProfiles eks:ListNodegroups"),
    // To drain a self-managed group in a cluster that stays.
    (&[Destroy], |it| ATTACHED(it) && NODES(it), On::Any, "autoscaling:DescribeAutoScalingGroups"),
    (&[Destroy], |it| ATTACHED(it) && NODES(it), On::Groups,
        "autoscaling:SuspendProcesses autoscaling:TerminateInstanceInAutoScalingGroup autoscaling:UpdateAutoScalingGroup"),

    (&[NodeConfig], ALWAYS, On::Any, "ssm:AddTagsToResource ssm:CreateActivation"),
    (&[Import, Release], ALWAYS, On::Any,
        "autoscaling:DescribeAutoScalingGroups eks:DescribeAccessEntry eks:DescribeAddon eks:DescribeCapability
         eks:DescribeFargateProfile eks:DescribeIdentityProviderConfig eks:DescribeNodegroup
         eks:DescribePodIdentityAssociation eks:ListAccessEntries eks:ListAddons eks:ListAssociatedAccessPolicies
         eks:ListCapabilities eks:ListFargateProfiles eks:ListIdentityProviderConfigs eks:ListNodegroups
         eks:ListPodIdentityAssociations"),
    (&[Import], ALWAYS, On::Any,
        "cloudformation:GetResource ec2:DescribeInstances ec2:DescribeLaunchTemplateVersions ec2:DescribeRouteTables
         ec2:DescribeSubnets ec2:DescribeVpcEndpoints ec2:DescribeVpcs iam:GetInstanceProfile
         iam:GetOpenIDConnectProvider"),
    // The stacks that `--from-stack` names may have any name.
    (&[Adopt], ALWAYS, On::Any,
        "cloudformation:CreateChangeSet cloudformation:DeleteChangeSet cloudformation:DeleteStack
         cloudformation:DescribeChangeSet cloudformation:DescribeStackEvents cloudformation:ExecuteChangeSet
         cloudformation:GetTemplate cloudformation:ListImports cloudformation:ListStackResources
         cloudformation:UpdateTerminationProtection"),
    // What is adopted has none of eksmith's tags yet.
    (&[Adopt], ALWAYS, On::Any, "autoscaling:CreateOrUpdateTags eks:TagResource"),
    (&[Release], ALWAYS, On::Any, "ec2:DescribeTags eks:UntagResource"),
    (&[Release], ALWAYS, On::Stamped, "autoscaling:DeleteTags ec2:DeleteTags"),
];

pub(super) fn allow(policy: &mut Policy, subject: &Subject<'_>, commands: &[Command]) {
    let has = |command: &Command| commands.contains(command);
    for (_, _, on, actions) in
        CALLS.iter().filter(|(by, needs, ..)| by.iter().any(has) && needs(subject))
    {
        actions.split_whitespace().for_each(|action| on.allow(policy, subject, action));
    }
    if has(&Lock) {
        policy.allow("ssm:GetParameters", image_parameters(subject));
    }
    allow_secrets(policy, subject, has(&Deploy));
    for resource in subject.direct_resources() {
        if has(&Deploy) {
            handlers::allow_for(policy, subject, resource, Work::Write);
        } else if has(&Destroy) {
            handlers::allow_for(policy, subject, resource, Work::Delete);
        }
    }
    // The path of the caller's own role, which its access entry needs; or the roles of another's cluster.
    if (has(&Deploy) && subject.cluster().deploy_role.is_some()) || has(&Import) {
        for action in handler_actions("AWS::IAM::Role").into_iter().flat_map(|it| it.read) {
            policy.allow(action, [subject.arn("iam", "role/*")]);
        }
    }
    if has(&NodeConfig) {
        let entries = subject.resources().map(|it| &it["Properties"]);
        let hybrid = entries
            .filter(|it| it["Type"] == "HYBRID_LINUX")
            .filter_map(|it| it["PrincipalArn"].as_str());
        let roles = subject.roles().into_iter().chain(hybrid.map(str::to_owned));
        subject.allow_on(policy, "iam:PassRole", roles);
    }
}

impl On {
    fn allow(self, policy: &mut Policy, subject: &Subject<'_>, action: &str) {
        let cluster = subject.cluster();
        let tagged = |key: &str, value: &str| {
            Condition::from([Test::equals(&format!("aws:ResourceTag/{key}"), value)])
        };
        let any = ["*".to_owned()];
        match self {
            Self::Any => subject.allow(policy, action),
            Self::Stacks => {
                let stacks = subject.stack_names().into_iter();
                subject.allow_on(
                    policy,
                    action,
                    stacks.map(|it| subject.arn("cloudformation", &it)),
                );
            }
            Self::Groups => {
                policy.allow_if(tagged(CLUSTER_TAG, &cluster.name), action, any.clone());
                if subject.has_managed_group() {
                    policy.allow_if(tagged("eks:cluster-name", &cluster.name), action, any);
                }
            }
            Self::Stamped => policy.allow_if(tagged(CLUSTER_TAG, &cluster.name), action, any),
            Self::Leftovers => {
                let kubernetes =
                    tagged(&format!("kubernetes.io/cluster/{}", cluster.name), "owned");
                let naming = ["eks:eks-cluster-name", "elbv2.k8s.aws/cluster"]
                    .map(|key| tagged(key, &cluster.name));
                for tag in naming.into_iter().chain([kubernetes]) {
                    policy.allow_if(tag, action, any.clone());
                }
            }
            Self::Bucket => {
                let name = subject.generated_name("templates", "Bucket").to_lowercase();
                policy.allow(action, [subject.arn("s3", &name)])
            }
        }
    }
}

fn asks(subject: &Subject<'_>, is_meant: fn(&Question) -> bool) -> bool {
    subject.asked.iter().any(|asked| is_meant(&asked.question))
}

/// AWS's own, whose names change with each version, and the user's.
fn image_parameters(subject: &Subject<'_>) -> Vec<String> {
    let sources = subject.asked.iter().filter_map(|asked| match &asked.question {
        Question::Image { source } if !source.starts_with("ami-") => Some(source.as_str()),
        _ => None,
    });
    sources.chain(["/aws/service/*"]).map(|name| subject.parameter(name)).collect()
}

/// Every command reads the secrets in EKS's headers, and only a deploy those `in_steps`.
fn allow_secrets(policy: &mut Policy, subject: &Subject<'_>, in_steps: bool) {
    let substitutions =
        subject.assembly.steps.values().filter(|_| in_steps).flat_map(|step| match &step.action {
            Action::Manifests(manifests) => &manifests.substitutions[..],
            Action::Chart(release) => &release.substitutions,
            _ => &[],
        });
    let of_steps = substitutions.flat_map(|it| &it.parts).filter_map(|part| match part {
        Part::Secret { secret } => Some(secret),
        _ => None,
    });
    let headers = subject.cluster().direct_api.iter().flat_map(|api| api.headers.values());
    let of_headers = headers.filter_map(|value| match value {
        HeaderValue::Secret { secret } => Some(secret),
        HeaderValue::Text(_) => None,
    });
    for secret in of_steps.chain(of_headers) {
        let (parameter, keeper) = match secret {
            SecretSource::Ssm(name) => (name.clone(), "ssm"),
            SecretSource::SecretsManager { id, .. } => {
                policy.allow("secretsmanager:GetSecretValue", subject.secret(id));
                let known = if id.starts_with("arn:") { "*" } else { id };
                (format!("/aws/reference/secretsmanager/{known}"), "secretsmanager")
            }
            SecretSource::Env(_) | SecretSource::File(_) => continue,
        };
        policy.allow("ssm:GetParameter", [subject.parameter(&parameter)]);
        let through = format!("{keeper}.{}.amazonaws.com", subject.cluster().region);
        policy.allow_if(
            [Test::equals("kms:ViaService", &through)].into(),
            "kms:Decrypt",
            ["*".to_owned()],
        );
    }
}
