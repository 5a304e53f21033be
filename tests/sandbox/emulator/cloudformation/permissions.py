"""What a resource's handler must be allowed, given the properties that it has.

A schema lists all that a handler might ever need. `permissions.yaml` picks from that.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import yaml

from emulator import iam, ssm
from emulator.authorization.checks import (
    Need,
    is_restricted,
    on_ec2_resource,
    passing,
    request_tags,
    require,
)
from emulator.autoscaling import groups
from emulator.cloudformation.model import Resource
from emulator.cloudformation.resources import handler_outside_stacks
from emulator.cloudformation.resources.handler import Handler
from emulator.cloudformation.schemas import schema_of
from emulator.documents import Json, dig, tag_map, values_at
from emulator.ec2 import launch_templates
from emulator.errors import AwsError
from emulator.state import Region
from emulator.storage import buckets

# For a type that the table lacks, the first permission with such a verb is the principal one.
VERBS = {"create": ":(Create|Put)", "update": ":(Update|Modify|Put|Set)", "delete": ":Delete"}
# By type: the service, and the start of the ARN's resource, which the path and name follow.
NAMED_ARNS = {
    "AWS::Events::Rule": ("events", "rule/"),
    "AWS::IAM::InstanceProfile": ("iam", "instance-profile"),
    "AWS::IAM::ManagedPolicy": ("iam", "policy"),
    "AWS::IAM::Role": ("iam", "role"),
    "AWS::SQS::Queue": ("sqs", ""),
}
# By action: the property that names the EC2 resource that it adds to, which may be another's.
EC2_PARENTS = {
    "ec2:AuthorizeSecurityGroupIngress": "GroupId",
    "ec2:CreateRoute": "RouteTableId",
    "ec2:CreateSecurityGroup": "VpcId",
    "ec2:CreateSubnet": "VpcId",
}


@cache
def _table() -> Json:
    return dict(yaml.load(Path(__file__).with_suffix(".yaml").read_text(), yaml.CSafeLoader))


def _listed(region: Region, type_name: str, action: str) -> list[str]:
    document = schema_of(region.name, type_name).document
    return list(dig(document, f"handlers.{action}.permissions", []))


def check(handler: Handler, action: str, previous: Resource | None = None) -> None:
    if is_restricted():
        for need in _needs(handler, action, previous):
            require(handler.region, need)


def check_import(handler: Handler) -> None:
    """An import reads the resource, and gives it the stack's tags."""
    if is_restricted() and handler.resource.stack_tags and handler.schema.takes_stack_tags:
        for name in dig(_table(), handler.resource.type, {}).get("tags", "").split()[:1]:
            keys = request_tags(handler.resource.stack_tags)
            require(handler.region, Need(_qualified(handler, name), _arn(handler), keys))


def check_read(region: Region, type_name: str, found: Resource | None) -> None:
    """A read handler makes all the calls that it lists on its own service."""
    if not is_restricted():
        return
    arn = _arn(handler_outside_stacks(region, found)) if found else None
    service = dig(_table(), type_name, {}).get("service")
    for name in _listed(region, type_name, "read"):
        name = name.replace("autoscaling:Describe*", "autoscaling:DescribeAutoScalingGroups")
        is_own = service is None or name.startswith(f"{service}:")
        if is_own and "*" not in name and name != "iam:PassRole":
            require(region, Need(name, arn))


def check_list(region: Region, type_name: str) -> None:
    for name in _listed(region, type_name, "list"):
        if re.search(r":(List|Describe)\w+$", name):
            require(region, Need(name))


def _qualified(handler: Handler, name: str) -> str:
    return name if ":" in name else f"{_table()[handler.resource.type]['service']}:{name}"


def _needs(handler: Handler, action: str, previous: Resource | None) -> Iterator[Need]:
    kind, properties = handler.resource.type, handler.properties
    tags = _own_tags(handler) if action != "delete" else {}
    old_tags = _own_tags(handler_outside_stacks(handler.region, previous)) if previous else {}
    keys = request_tags(tags) | {"iam:PermissionsBoundary": properties.get("PermissionsBoundary")}
    base = Need("", _arn(handler), keys)
    if kind not in _table():
        listed = _listed(handler.region, kind, action)
        for name in [name for name in listed if re.search(VERBS[action], name)][:1]:
            yield replace(base, action=name)
        return
    entry, before = _table()[kind], previous.properties if previous else {}
    for word in entry.get(action, "").split():
        name, sign, path = [*re.split(r"([?+-])", word), "", ""][:3]
        old, new = (_values(item, path) for item in (before, properties))
        added, removed = [x for x in new if x not in old], [x for x in old if x not in new]
        reasons: list[object] = {"?": added + removed, "+": added, "-": removed}.get(sign, [None])
        for reason in reasons if path == "ManagedPolicyArns" else reasons[:1]:
            policy = {"iam:PolicyARN": reason if path == "ManagedPolicyArns" else None}
            need = replace(base, action=_qualified(handler, name), keys=keys | policy)
            yield from _aimed(handler, need)
    if calls := entry.get("tags", "").split():
        if tags.items() - old_tags.items():
            yield replace(base, action=_qualified(handler, calls[0]))
        if dropped := list(old_tags.keys() - tags.keys()):
            yield replace(base, action=_qualified(handler, calls[1]), keys={"aws:TagKeys": dropped})


def _values(properties: Json, path: str) -> list[object]:
    return [value for value in values_at(properties, path) if value not in (False, "", {})]


def _own_tags(handler: Handler) -> dict[str, str]:
    if handler.resource.type == "AWS::EC2::LaunchTemplate":
        return tag_map(values_at(handler.properties, "TagSpecifications.Tags"))
    tags = handler.resource.stack_tags | handler.tags()
    return {key: value for key, value in tags.items() if not key.startswith("aws:")}


def _aimed(handler: Handler, need: Need) -> Iterator[Need]:
    """Points a need at the roles that a resource names, where it acts on those."""
    properties, roles = handler.properties, handler.region.cloud.iam.roles
    names = [*values_at(properties, "Roles"), *values_at(properties, "RoleName")]
    arns = [dig(roles.get(name), "Arn") for name in names]
    if need.action == "iam:PassRole":
        receiver = "events" if handler.resource.type == "AWS::Events::Rule" else "ec2"
        passed = arns or values_at(properties, "Targets.RoleArn") or _launched_roles(handler)
        yield from (passing(arn, receiver) for arn in passed if arn)
    elif need.action.endswith("RolePolicy") and handler.resource.type != "AWS::IAM::Role":
        keys = need.keys | {"iam:PolicyARN": need.resource}
        yield from (replace(need, resource=arn, keys=keys) for arn in arns)
    elif need.action.startswith(("ec2:", "iam:", "kms:", "route53:")) and not _is_own(
        handler, need.action
    ):
        yield replace(need, resource=None)
    elif (key := EC2_PARENTS.get(need.action)) and key in properties:
        yield on_ec2_resource(handler.region, need, properties[key])
    else:
        yield need


def _is_own(handler: Handler, action: str) -> bool:
    return action.startswith(f"{_table()[handler.resource.type]['service']}:")


def _launched_roles(handler: Handler) -> list[str]:
    region = handler.region
    try:
        version = launch_templates.require_version(
            region, groups.template_reference(handler.properties)
        )
    except AwsError:
        return []
    profile = iam.find_instance_profile(
        region, dig(version, "LaunchTemplateData.IamInstanceProfile", {})
    )
    return [iam.require_role(region, name)["Arn"] for name in dig(profile, "Roles", [])]


def _arn(handler: Handler) -> str | None:
    """The resource's ARN, or one like what it will get. EC2's are not worked out."""
    region, kind, properties = handler.region, handler.resource.type, handler.properties
    for key in (
        "Arn",
        "AccessEntryArn",
        "AssociationArn",
        "AutoScalingGroupARN",
        "IdentityProviderConfigArn",
    ):
        if arn := handler.attributes.get(key):
            return ssm.arn_of(region, handler.id) if kind == "AWS::SSM::Parameter" else str(arn)
    if handler.id.startswith("arn:"):
        return handler.id
    if kind in NAMED_ARNS:
        service, start = NAMED_ARNS[kind]
        path = properties.get("Path", "/") if service == "iam" else ""
        return region.arn(service, start + path + (handler.id or handler.name(64)))
    match kind:
        case "AWS::IAM::OIDCProvider":
            host = properties.get("Url", "").removeprefix("https://")
            return region.arn("iam", f"oidc-provider/{host}")
        case "AWS::IAM::RolePolicy":
            return region.cloud.iam.roles.get(properties["RoleName"], {}).get("Arn")
        case "AWS::Logs::LogGroup":
            return region.arn("logs", f"log-group:{handler.name()}:*")
        case "AWS::S3::Bucket":
            return buckets.arn(region, handler.name(63).lower())
        case "AWS::S3::BucketPolicy":
            return buckets.arn(region, properties["Bucket"])
        case "AWS::SSM::Parameter":
            return ssm.arn_of(region, handler.name())
    return None
