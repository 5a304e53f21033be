"""The permissions that each API call needs, and on what."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from emulator import secrets_manager, ssm
from emulator.authorization.checks import (
    EC2_SUBJECTS,
    Need,
    is_restricted,
    on_ec2_resource,
    passing,
    request_tags,
    require,
    resource_types,
)
from emulator.documents import Json, as_list, dig, pick, tag_map, values_at
from emulator.eks import clusters, service_linked_role
from emulator.eks.model import PARTS
from emulator.errors import AwsError
from emulator.state import Region
from emulator.storage import buckets
from emulator.wire.models import Operation

Needs = Iterator[Need]

# By IAM's name for a part of a cluster: where a cluster keeps it, and where a request names it.
EKS_PARTS = {
    "access-entry": ("access_entries", "principalArn"),
    "addon": ("addons", "addonName"),
    "capability": ("capabilities", "capabilityName"),
    "fargateprofile": ("fargate_profiles", "fargateProfileName"),
    "identityproviderconfig": ("identity_providers", "identityProviderConfig.name"),
    "nodegroup": ("nodegroups", "nodegroupName"),
    "podidentityassociation": ("pod_identities", "associationId"),
}
EKS_ROLE_PATHS = (
    *("computeConfig.nodeRoleArn", "nodeRole", "podExecutionRoleArn"),
    *("podIdentityAssociations.roleArn", "roleArn", "serviceAccountRoleArn"),
)


def check(region: Region, operation: Operation, request: Json) -> None:
    if is_restricted() and operation.action != "sts:GetCallerIdentity":
        find = FINDERS.get(operation.service.name)
        needs = list(find(region, operation.action, request)) if find else []
        for need in needs or [Need(operation.action)]:
            require(region, need)


def _cloudformation(region: Region, action: str, request: Json) -> Needs:
    name, change_set = request.get("StackName"), request.get("ChangeSetName")
    physical_id = request.get("PhysicalResourceId")
    found = [
        stack
        for stack in region.stacks.values()
        if name == stack.id
        or (name == stack.name and stack.status != "DELETE_COMPLETE")
        or any(item.id == change_set for item in stack.change_sets)
        or (physical_id and any(item.physical_id == physical_id for item in stack.held_resources()))
    ]
    arn: str | None = "*"
    if found:
        arn = found[0].id
    elif name:
        arn = name if name.startswith("arn:") else region.arn("cloudformation", f"stack/{name}/*")
    elif change_set or "OperationId" in request:
        arn = None
    keys = request_tags(tag_map(request.get("Tags"))) | {
        "cloudformation:ChangeSetName": change_set,
        "cloudformation:RoleArn": request.get("RoleARN"),
        "cloudformation:TemplateUrl": request.get("TemplateURL"),
    }
    yield Need(
        action, arn, keys, found[0].deployment.tags if found and found[0].deployment else None
    )
    if action == "cloudformation:DescribeStacks" and not name:
        yield Need("cloudformation:ListStacks")
    if role := request.get("RoleARN"):
        yield passing(role, "cloudformation")


def _eks(region: Region, action: str, request: Json) -> Needs:
    arn, tags = _eks_subject(region, action, request)
    keys = request_tags(request.get("tags", {})) | {
        "aws:TagKeys": request.get("tagKeys") or list(request.get("tags", {}))
    }
    yield Need(action, arn, keys, tags)
    if request.get("tags") and action != "eks:TagResource":
        yield Need("eks:TagResource", arn if action == "eks:CreateCluster" else None, keys)
    for path in EKS_ROLE_PATHS:
        for role in filter(None, values_at(request, path)):
            yield passing(role, *_eks_receivers(action, path))


def _eks_receivers(action: str, path: str) -> tuple[str, ...]:
    """The services that a role is passed to. Where AWS does not say which, either will do."""
    if "PodIdentity" in action or path.startswith("podIdentity"):
        return ("pods.eks",)
    if "Capability" in action:
        return ("capabilities.eks",)
    others = {
        "nodeRole": "ec2",
        "computeConfig.nodeRoleArn": "ec2",
        "podExecutionRoleArn": "eks-fargate-pods",
    }
    return ("eks", others.get(path, "eks"))


def _eks_subject(region: Region, action: str, request: Json) -> tuple[str, dict[str, str] | None]:
    if arn := request.get("resourceArn"):
        with suppress(AwsError):
            return arn, clusters.require_by_arn(region, arn)["tags"]
        return arn, None
    name = request.get("clusterName") or request.get("name")
    cluster = next((item for item in clusters.visible(region) if item.name == name), None)
    kinds = [] if action.startswith("eks:Create") else resource_types(action) or []
    for kind in EKS_PARTS.keys() & kinds:
        field, path = EKS_PARTS[kind]
        if key := dig(request, path):
            if record := getattr(cluster, field, {}).get(key):
                return record[PARTS[field]], record["tags"]
            return region.arn("eks", f"{kind}/{name}/{key}/*"), None
    return region.arn("eks", f"cluster/{name}"), cluster.record["tags"] if cluster else None


def _ec2(region: Region, action: str, request: Json) -> Needs:
    keys = request_tags(
        tag_map(request.get("Tags") or values_at(request, "TagSpecifications.Tags"))
    )
    ids = [
        item
        for value in pick(request, *EC2_SUBJECTS, "Resources").values()
        for item in as_list(value)
    ]
    for identifier in ids:
        yield on_ec2_resource(region, Need(action, None, keys), identifier)
    if not ids:
        yield Need(action, None, keys)


def _autoscaling(region: Region, action: str, request: Json) -> Needs:
    names = [request.get("AutoScalingGroupName"), *values_at(request, "Tags.ResourceId")]
    for name, group in region.auto_scaling_groups.items():
        if name in names or request.get("InstanceId") in values_at(group, "Instances.InstanceId"):
            keys = request_tags(tag_map(request.get("Tags")))
            yield Need(action, group["AutoScalingGroupARN"], keys, tag_map(group["Tags"]))


def _balancers(region: Region, action: str, request: Json) -> Needs:
    for key in ("LoadBalancerArn", "LoadBalancerName", "TargetGroupArn"):
        records = region.target_groups if key == "TargetGroupArn" else region.load_balancers
        for record in records.values():
            if key in request and record.get(key) == request[key]:
                classic = region.arn("elasticloadbalancing", f"loadbalancer/{request[key]}")
                arn = classic if key == "LoadBalancerName" else request[key]
                yield Need(action, arn, {}, tag_map(record["Tags"]))


def _iam(region: Region, action: str, request: Json) -> Needs:
    keys = {
        "iam:AWSServiceName": request.get("AWSServiceName"),
        "iam:PolicyARN": request.get("PolicyArn"),
    }
    if service := request.get("AWSServiceName"):
        yield Need(
            action,
            region.arn("iam", f"role/aws-service-role/{service}/{service_linked_role.NAME}"),
            keys,
        )
    elif name := request.get("RoleName"):
        role = region.cloud.iam.roles.get(name, {})
        if name == service_linked_role.NAME and region.cloud.nodegroup_role_exists:
            role = service_linked_role.describe(region)
        # IAM cannot know the path of a role that does not exist.
        arn = role.get("Arn", region.arn("iam", f"role/{name}"))
        yield Need(action, arn, keys, tag_map(role.get("Tags")))


def _ssm(region: Region, action: str, request: Json) -> Needs:
    for name in request.get("Names") or as_list(request.get("Name")):
        yield Need(action, ssm.arn_of(region, name))
        if name.startswith(ssm.SECRET_REFERENCE):
            secret = name.removeprefix(ssm.SECRET_REFERENCE)
            arn = dig(secrets_manager.find_secret(region, secret), "ARN")
            yield Need("secretsmanager:GetSecretValue", arn)


def _s3(region: Region, action: str, request: Json) -> Needs:
    if "Key" in request:
        yield Need(action, buckets.arn(region, f"{request['Bucket']}/{request['Key']}"))
    else:
        keys = {"s3:prefix": request.get("Prefix")}
        yield Need("s3:ListBucket", buckets.arn(region, request["Bucket"]), keys)


FINDERS: dict[str, Callable[[Region, str, Json], Needs]] = {
    "autoscaling": _autoscaling,
    "cloudformation": _cloudformation,
    "ec2": _ec2,
    "eks": _eks,
    "elb": _balancers,
    "elbv2": _balancers,
    "iam": _iam,
    "s3": _s3,
    "ssm": _ssm,
}
