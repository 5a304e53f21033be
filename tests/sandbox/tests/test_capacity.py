"""Reservations, Auto Scaling's own calls, and the devices of accelerated nodes."""

import blueprints
import pytest
from botocore.exceptions import ClientError
from harness import eventually, ref

NODES = "/api/v1/nodes"


def reserve(sandbox, zone):
    request = {"InstanceType": "m6i.large", "InstancePlatform": "Linux/UNIX", "InstanceCount": 1}
    reply = sandbox.client("ec2").create_capacity_reservation(
        AvailabilityZone=zone, InstanceMatchCriteria="targeted", **request
    )
    target = {"CapacityReservationId": reply["CapacityReservation"]["CapacityReservationId"]}
    return {"CapacityReservationSpecification": {"CapacityReservationTarget": target}}


def test_a_reservation_binds_the_zone(sandbox, cluster, scratch):
    group = blueprints.self_managed_group(cluster, **reserve(sandbox, "us-west-2a"))
    assert sandbox.attempt(scratch, group) == "ROLLBACK_COMPLETE"
    assert "do not match" in sandbox.failures(scratch)


def test_a_full_reservation_has_no_room_to_surge(sandbox, cluster, scratch):
    group = blueprints.self_managed_group(cluster, **reserve(sandbox, "us-west-2b"))
    named = {"AutoScalingGroupName": sandbox.deploy(scratch, group, {"Name": ref("Group")})["Name"]}
    scaling = sandbox.client("autoscaling")
    scaling.set_desired_capacity(**named, DesiredCapacity=2)
    eventually(
        lambda: "ReservationCapacityExceeded" in str(scaling.describe_scaling_activities(**named))
    )


def test_a_new_template_version_reaches_only_new_instances(sandbox, cluster, scratch):
    def deploy(user_data):
        resources = blueprints.self_managed_group(cluster, user_data=user_data)
        settings = resources["Group"]["Properties"]
        requirements = {"VCpuCount": {"Min": 4, "Max": 4}, "MemoryMiB": {"Min": 8192}}
        template = {
            "LaunchTemplateSpecification": settings.pop("LaunchTemplate"),
            "Overrides": [{"InstanceRequirements": requirements}],
        }
        settings["MixedInstancesPolicy"] = {"LaunchTemplate": template}
        sandbox.deploy(scratch, resources)

    def members():
        return scaling.describe_auto_scaling_instances()["AutoScalingInstances"]

    scaling = sandbox.client("autoscaling")
    deploy(blueprints.bottlerocket(cluster))
    deploy(blueprints.bottlerocket(cluster, "max-pods = 20"))
    (old,) = members()
    assert old["LaunchTemplate"]["Version"] == "1"
    terminate = scaling.terminate_instance_in_auto_scaling_group
    with pytest.raises(ClientError, match="min size"):
        terminate(InstanceId=old["InstanceId"], ShouldDecrementDesiredCapacity=True)
    terminate(InstanceId=old["InstanceId"], ShouldDecrementDesiredCapacity=False)
    eventually(lambda: [member["LaunchTemplate"]["Version"] for member in members()] == ["2"])
    eventually(
        lambda: [node["status"]["capacity"]["pods"] for node in cluster.ready(NODES)] == ["20"]
    )
    assert cluster.ready(NODES)[0]["status"]["capacity"]["cpu"] == "4"


def test_gpus_appear_only_with_their_plugin(sandbox, cluster, scratch):
    group = blueprints.managed_group(
        cluster, AmiType="AL2023_x86_64_NVIDIA", InstanceTypes=["g5.xlarge"]
    )
    del group["Template"], group["Group"]["Properties"]["LaunchTemplate"]
    sandbox.deploy(scratch, group)

    def gpus():
        return [
            node["status"]["allocatable"].get("nvidia.com/gpu") for node in cluster.ready(NODES)
        ]

    assert gpus() == [None, None]
    chart = ("nvidia-device-plugin", "--repo", "https://nvidia.github.io/k8s-device-plugin")
    sandbox.run("helm", cluster.kubeconfig, "upgrade", "--install", "gpus", *chart)
    eventually(lambda: gpus() == ["1", "1"])
    sandbox.run("helm", cluster.kubeconfig, "uninstall", "gpus")


def test_an_update_keeps_tags_from_outside_the_stack(sandbox, cluster, scratch):
    template = (blueprints.self_managed_group(cluster), {"Name": ref("Group")})
    tag = {
        "ResourceId": sandbox.deploy(scratch, *template)["Name"],
        "ResourceType": "auto-scaling-group",
        "Key": "note",
    }
    scaling, noted = sandbox.client("autoscaling"), [{"Name": "tag-key", "Values": ["note"]}]
    scaling.create_or_update_tags(Tags=[tag | {"PropagateAtLaunch": False}])
    sandbox.deploy(scratch, *template, Tags=[{"Key": "a", "Value": "b"}])
    assert scaling.describe_auto_scaling_groups(Filters=noted)["AutoScalingGroups"]
    scaling.delete_tags(Tags=[tag])
    assert not scaling.describe_auto_scaling_groups(Filters=noted)["AutoScalingGroups"]
