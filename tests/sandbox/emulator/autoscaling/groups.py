"""Auto Scaling groups, which launch and terminate instances until they have their size."""

import time
import uuid
from collections import Counter
from fnmatch import fnmatchcase
from typing import Any

from emulator import turns
from emulator.autoscaling import schedules
from emulator.documents import Json, dig, now, pick, tag_map
from emulator.ec2 import catalogue, images, instances, launch_checks, launch_templates
from emulator.errors import AwsError, validation_error
from emulator.state import Region
from emulator.timing import Obstacle

RETRY_SECONDS = 1
METRICS = ("GroupDesiredCapacity", "GroupInServiceInstances", "GroupMaxSize", "GroupMinSize")
SETTINGS = (
    "CapacityRebalance",
    "DesiredCapacity",
    "HealthCheckGracePeriod",
    "HealthCheckType",
    "LaunchTemplate",
    "MaxInstanceLifetime",
    "MaxSize",
    "MinSize",
    "MixedInstancesPolicy",
    "NewInstancesProtectedFromScaleIn",
    "Tags",
    "TerminationPolicies",
    "VPCZoneIdentifier",
)


def create(region: Region, name: str, settings: Json) -> Json:
    if name in region.auto_scaling_groups:
        raise AwsError("AlreadyExists", f"AutoScalingGroup by this name already exists: {name}")
    resource = f"autoScalingGroup:{uuid.uuid4()}:autoScalingGroupName/{name}"
    group: Json = {
        "AutoScalingGroupName": name,
        "AutoScalingGroupARN": region.arn("autoscaling", resource),
        "CreatedTime": now(),
        "DefaultCooldown": 300,
        "HealthCheckType": "EC2",
        "DesiredCapacity": 0,
        "Instances": [],
        "SuspendedProcesses": [],
        "EnabledMetrics": [],
        "Tags": [],
        "Activities": [],
        "ScheduledActions": {},
    }
    update(region, group, settings)
    region.auto_scaling_groups[name] = group
    turns.spawn(lambda: _maintain(region, group))
    return group


def require(region: Region, name: str) -> Json:
    if name not in region.auto_scaling_groups:
        raise validation_error(f"AutoScalingGroup name not found - {name}")
    return region.auto_scaling_groups[name]


def update(region: Region, group: Json, settings: Json) -> None:
    changes = pick(settings, *SETTINGS)
    if launches_differently := bool({"LaunchTemplate", "MixedInstancesPolicy"} & set(changes)):
        changes = {"LaunchTemplate": None, "MixedInstancesPolicy": None} | changes
    wanted = group | changes
    least, most, desired = wanted["MinSize"], wanted["MaxSize"], wanted["DesiredCapacity"]
    if least > most:
        raise validation_error(
            f"Max bound, {most}, must be greater than or equal to min bound, {least}"
        )
    if "DesiredCapacity" in changes and not least <= desired <= most:
        raise validation_error(
            f"Desired capacity:{desired} must be between the specified min size:{least} "
            f"and max size:{most}"
        )
    if launches_differently or "VPCZoneIdentifier" in changes:
        zones = {subnet["AvailabilityZone"] for subnet in _subnets(region, wanted)}
        changes["AvailabilityZones"] = sorted(zones)
        _check_launches(region, wanted)
    group.update(changes, DesiredCapacity=min(max(desired, least), most))


def delete(region: Region, group: Json) -> None:
    """Terminates the group's instances, undrained, and waits until the group is gone."""
    group.update(MinSize=0, MaxSize=0, DesiredCapacity=0, Status="Delete in progress")
    for member in group["Instances"]:
        retire(region, group, member)
    turns.wait_until(lambda: not group["Instances"])
    region.auto_scaling_groups.pop(group["AutoScalingGroupName"], None)


def retire(region: Region, group: Json, member: Json) -> Json:
    member["LifecycleState"] = "Terminating"
    instances.terminate(region, region.ec2.instances[member["InstanceId"]])
    return record_activity(group, f"Terminating EC2 instance: {member['InstanceId']}")


def active_members(group: Json) -> list[Json]:
    return [item for item in group["Instances"] if item["LifecycleState"] != "Terminating"]


def progress(group: Json) -> bool | Obstacle:
    """Whether the group has reached its size."""
    states = [member["LifecycleState"] for member in group["Instances"]]
    if len(active_members(group)) < group["DesiredCapacity"] and group.get("LaunchFailure"):
        return Obstacle(group["LaunchFailure"])
    return bool(group["SuspendedProcesses"]) or states == ["InService"] * int(
        group["DesiredCapacity"]
    )


def record_activity(group: Json, description: str, failure: str | None = None) -> Json:
    activity = {
        "ActivityId": str(uuid.uuid4()),
        "AutoScalingGroupName": group["AutoScalingGroupName"],
        "Description": description,
        "Cause": "A difference between desired and actual capacity, or a user's request.",
        "StartTime": now(),
        "EndTime": now(),
        "Progress": 100,
        "StatusCode": "Failed" if failure else "Successful",
        "StatusMessage": failure,
    }
    group["Activities"].insert(0, activity)
    return activity


def _with_names_and_ids(region: Region, value: Any) -> Any:
    """Auto Scaling names a launch template both ways, whichever it was given."""
    if isinstance(value, list):
        return [_with_names_and_ids(region, item) for item in value]
    if not isinstance(value, dict):
        return value
    if reference := pick(value, "LaunchTemplateId", "LaunchTemplateName"):
        found = region.ec2.launch_templates.where(**reference)
        return value | (pick(found[0], *launch_templates.NAMING_FIELDS) if found else {})
    return {key: _with_names_and_ids(region, item) for key, item in value.items()}


def templates(region: Region, group: Json) -> Json:
    """The settings that name the group's launch templates."""
    return dict(_with_names_and_ids(region, pick(group, "LaunchTemplate", "MixedInstancesPolicy")))


def template_reference(group: Json) -> Json:
    mixed = dig(group, "MixedInstancesPolicy.LaunchTemplate.LaunchTemplateSpecification", {})
    return dict(group.get("LaunchTemplate") or mixed)


def first_type(region: Region, group: Json) -> str:
    return _choices(region, group)[0][1]


def _subnets(region: Region, group: Json) -> list[Json]:
    if not group.get("VPCZoneIdentifier"):
        raise validation_error("At least one Availability Zone or VPC Subnet is required.")
    return [region.ec2.subnets.require(item) for item in group["VPCZoneIdentifier"].split(",")]


def _choices(region: Region, group: Json) -> list[tuple[Json, str]]:
    """The template versions and instance types that the group may launch, best first."""
    choices = []
    for override in dig(group, "MixedInstancesPolicy.LaunchTemplate.Overrides") or [{}]:
        reference = override.get("LaunchTemplateSpecification") or template_reference(group)
        version = launch_templates.require_version(region, reference)
        wish = version["LaunchTemplateData"] | override
        if "InstanceRequirements" in wish:
            choices += [(version, name) for name in _types_meeting(region, wish)]
        elif "InstanceType" in wish:
            choices.append((version, wish["InstanceType"]))
    if not choices:
        raise validation_error("No instance type is given, or none meets the requirements.")
    return choices


def _types_meeting(region: Region, wish: Json) -> list[str]:
    requirements = wish["InstanceRequirements"]
    architecture = dig(images.find_image(region, wish.get("ImageId", "")), "Architecture")
    allowed = requirements.get("AllowedInstanceTypes", ["*"])
    excluded = requirements.get("ExcludedInstanceTypes", [])
    fitting = [
        (details["VCpuInfo"]["DefaultVCpus"], details["MemoryInfo"]["SizeInMiB"], name)
        for name, details in catalogue.instance_types(region).items()
        if catalogue.architecture(details) == architecture
        and catalogue.meets(details, requirements)
        and any(fnmatchcase(name, pattern) for pattern in allowed)
        and not any(fnmatchcase(name, pattern) for pattern in excluded)
    ]
    return [name for _, _, name in sorted(fitting)]


def _check_launches(region: Region, group: Json) -> None:
    choices = _choices(region, group)
    names = [type_name for _, type_name in choices]
    if len(set(names)) < len(names):
        raise validation_error("Cannot add same instance type override more than once.")
    for version, type_name in choices:
        data = version["LaunchTemplateData"]
        if group.get("MixedInstancesPolicy") and "InstanceMarketOptions" in data:
            raise validation_error(
                "Incompatible launch template: You cannot use a launch template that sets "
                "InstanceMarketOptions with a mixed instances policy."
            )
        try:
            launch_checks.check_launch(region, data, type_name)
        except AwsError as error:
            message = f"You must use a valid fully-formed launch template. {error.message}"
            raise validation_error(message) from None


def _maintain(region: Region, group: Json) -> None:
    next_attempt = 0.0
    while region.auto_scaling_groups.get(group["AutoScalingGroupName"]) is group:
        _follow_instances(region, group)
        suspended = {process["ProcessName"] for process in group["SuspendedProcesses"]}
        for action in schedules.take_due(group):
            if "ScheduledActions" not in suspended and "Status" not in group:
                _run_scheduled_action(region, group, action)
        members = active_members(group)
        missing = group["DesiredCapacity"] - len(members)
        if missing > 0 and "Launch" not in suspended and time.monotonic() >= next_attempt:
            try:
                for _ in range(missing):
                    _launch(region, group)
                group["LaunchFailure"] = None
            except AwsError as error:
                failure = f"{error.code} - {error.message} Launching EC2 instance failed."
                record_activity(
                    group, f"Launching a new EC2 instance. Status Reason: {failure}", failure
                )
                group["LaunchFailure"], next_attempt = failure, time.monotonic() + RETRY_SECONDS
        elif missing < 0 and "Terminate" not in suspended:
            exposed = [member for member in members if not member["ProtectedFromScaleIn"]]
            for member in exposed[:-missing]:
                retire(region, group, member)
        turns.sleep(2 * turns.POLL_SECONDS)


def _run_scheduled_action(region: Region, group: Json, action: Json) -> None:
    description = f"Executing scheduled action {action['ScheduledActionName']}"
    try:
        update(region, group, pick(action, *schedules.SIZES))
    except AwsError as error:
        record_activity(group, description, error.message)
    else:
        record_activity(group, description)


def _follow_instances(region: Region, group: Json) -> None:
    for member in list(group["Instances"]):
        state = instances.state_of(region.ec2.instances[member["InstanceId"]])
        if state == "terminated":
            group["Instances"].remove(member)
        elif state != "pending":
            member["LifecycleState"] = "InService" if state == "running" else "Terminating"


def _next_is_spot(region: Region, group: Json) -> bool:
    distribution = dig(group, "MixedInstancesPolicy.InstancesDistribution", {})
    base, members = distribution.get("OnDemandBaseCapacity", 0), active_members(group)
    share = distribution.get("OnDemandPercentageAboveBaseCapacity", 100) / 100
    markets = [region.ec2.instances[item["InstanceId"]]["InstanceLifecycle"] for item in members]
    return bool(markets.count(None) >= base + max(len(members) + 1 - base, 0) * share)


def _launch(region: Region, group: Json) -> None:
    crowding = Counter(member["AvailabilityZone"] for member in active_members(group))
    subnets = sorted(_subnets(region, group), key=lambda item: crowding[item["AvailabilityZone"]])
    market = (
        {"InstanceMarketOptions": {"MarketType": "spot"}} if _next_is_spot(region, group) else {}
    )
    errors = []
    for subnet in subnets:
        for version, type_name in _choices(region, group):
            reference = launch_templates.reference_to(version)
            tags = tag_map(tag for tag in group["Tags"] if tag.get("PropagateAtLaunch")) | {
                "aws:autoscaling:groupName": group["AutoScalingGroupName"],
                "aws:ec2launchtemplate:id": reference["LaunchTemplateId"],
                "aws:ec2launchtemplate:version": reference["Version"],
            }
            data = version["LaunchTemplateData"] | market
            try:
                instance = instances.launch(region, data, type_name, subnet["SubnetId"], tags)
            except AwsError as error:
                errors.append(error)
                continue
            group["Instances"].append(
                pick(instance, "InstanceId", "InstanceType", "ImageId")
                | pick(instance["Placement"], "AvailabilityZone", "AvailabilityZoneId")
                | {
                    "LifecycleState": "Pending",
                    "HealthStatus": "Healthy",
                    "LaunchTemplate": reference,
                    "ProtectedFromScaleIn": group.get("NewInstancesProtectedFromScaleIn", False),
                }
            )
            record_activity(group, f"Launching a new EC2 instance: {instance['InstanceId']}")
            return
    raise errors[0]
