"""Launches and terminates instances, with their interfaces and volumes."""

from emulator import iam, kms, turns
from emulator.documents import Json, dig, new_id, now, pick, tag_list, tag_map
from emulator.ec2 import catalogue, launch_checks, launch_templates, network, reservations
from emulator.errors import AwsError, invalid_value
from emulator.state import Region

STATE_CODES = {"pending": 0, "running": 16, "shutting-down": 32, "terminated": 48}
KIND = "AWS::EC2::Instance"


def launch(
    region: Region, data: Json, type_name: str, subnet_id: str, tags: dict[str, str]
) -> Json:
    """Starts one instance from launch template data."""
    image = launch_checks.check_launch(region, data, type_name)
    subnet = region.ec2.subnets.require(subnet_id)
    zone = catalogue.require_zone(region, subnet["AvailabilityZone"])
    reservations.require_offering(region, type_name, zone)
    reservation = reservations.find_capacity(region, data, type_name, zone.name)
    placement = _place(region, data, zone)
    for mapping in data.get("BlockDeviceMappings", []):
        if (key := dig(mapping, "Ebs.KmsKeyId")) and not kms.is_usable(region, key):
            raise AwsError("InvalidKMSKey.InvalidState", "The KMS key is in an incorrect state.")

    tags = _tags_for(data, "instance") | tags
    launch_checks.check_tags(region, data, tags)
    instance_id = new_id("i")
    try:
        interfaces = _attach_interfaces(region, instance_id, data, subnet)
    except AwsError:
        network.release_interfaces(region, instance_id)
        raise
    primary, address = interfaces[0], interfaces[0]["PrivateIpAddress"]
    domain = "ec2.internal" if region.name == "us-east-1" else f"{region.name}.compute.internal"
    profile = iam.find_instance_profile(region, data.get("IamInstanceProfile", {}))
    cpus = catalogue.instance_type(region, type_name)["VCpuInfo"]
    instance = region.ec2.instances.add(
        InstanceId=instance_id,
        InstanceType=type_name,
        ImageId=image["ImageId"],
        **pick(image, "Architecture", "EnaSupport", "Platform", "RootDeviceName", "Software"),
        **pick(data, "KeyName", "MetadataOptions"),
        CpuOptions={
            "CoreCount": cpus.get("DefaultCores", cpus["DefaultVCpus"]),
            "ThreadsPerCore": cpus.get("DefaultThreadsPerCore", 1),
        }
        | data.get("CpuOptions", {}),
        LaunchTime=now(),
        Placement=placement,
        SubnetId=subnet_id,
        VpcId=subnet["VpcId"],
        PrivateIpAddress=address,
        PrivateDnsName=f"ip-{address.replace('.', '-')}.{domain}",
        PublicIpAddress=dig(primary, "Association.PublicIp"),
        SecurityGroups=primary["Groups"],
        NetworkInterfaces=interfaces,
        BlockDeviceMappings=_attach_volumes(region, instance_id, data, image, zone),
        IamInstanceProfile=profile and {"Arn": profile["Arn"]},
        InstanceLifecycle=dig(data, "InstanceMarketOptions.MarketType"),
        CapacityReservationId=dig(reservation, "CapacityReservationId"),
        Tags=tag_list(tags),
        UserData=launch_templates.user_data(data),
    )
    if reservation:
        reservation["AvailableInstanceCount"] -= 1
    _set_state(instance, "pending")
    turns.spawn(lambda: _boot(region, instance))
    return instance


def terminate(region: Region, instance: Json) -> None:
    if state_of(instance) in ("pending", "running"):
        _set_state(instance, "shutting-down")
        turns.spawn(lambda: _shut_down(region, instance))


def state_of(instance: Json) -> str:
    return str(instance["State"]["Name"])


def efa_count(instance: Json) -> int:
    return sum(item["InterfaceType"] != "interface" for item in instance["NetworkInterfaces"])


def _set_state(instance: Json, name: str) -> None:
    instance["State"] = {"Name": name, "Code": STATE_CODES[name]}


def _boot(region: Region, instance: Json) -> None:
    region.cloud.timing.pause(KIND, "create")
    if state_of(instance) == "pending":
        _set_state(instance, "running")


def _shut_down(region: Region, instance: Json) -> None:
    region.cloud.timing.pause(KIND, "delete")
    network.release_interfaces(region, instance["InstanceId"])
    for mapping in instance["BlockDeviceMappings"]:
        if mapping["Ebs"]["DeleteOnTermination"]:
            del region.ec2.volumes[mapping["Ebs"]["VolumeId"]]
        else:
            region.ec2.volumes[mapping["Ebs"]["VolumeId"]].update(State="available", Attachments=[])
    if reservation := region.ec2.reservations.get(instance["CapacityReservationId"]):
        reservation["AvailableInstanceCount"] += 1
    # A terminated instance stays visible, but no longer belongs to a network.
    instance.update(NetworkInterfaces=[], SecurityGroups=[], BlockDeviceMappings=[])
    instance.update(SubnetId=None, VpcId=None, PrivateIpAddress=None, PrivateDnsName="")
    _set_state(instance, "terminated")


def _tags_for(data: Json, kind: str) -> dict[str, str]:
    specifications = [
        item for item in data.get("TagSpecifications", []) if item["ResourceType"] == kind
    ]
    return tag_map(tag for item in specifications for tag in item.get("Tags", []))


def _place(region: Region, data: Json, zone: catalogue.Zone) -> Json:
    placement = {"AvailabilityZone": zone.name, "AvailabilityZoneId": zone.id, "Tenancy": "default"}
    group = launch_checks.find_placement_group(region, data)
    if group is None:
        return placement
    for other in region.ec2.live_instances():
        together = other["Placement"].get("GroupName") == group["GroupName"]
        apart = other["Placement"]["AvailabilityZone"] != zone.name
        if group["Strategy"] == "cluster" and together and apart:
            raise invalid_value(
                f"The cluster placement group {group['GroupName']} is already in use in another "
                "Availability Zone."
            )
    return placement | pick(group, "GroupName", "GroupId")


def _attach_interfaces(region: Region, instance_id: str, data: Json, subnet: Json) -> list[Json]:
    wanted = data.get("NetworkInterfaces") or [{"Groups": data.get("SecurityGroupIds")}]
    default = region.ec2.security_groups.where(VpcId=subnet["VpcId"], GroupName="default")[0]
    interfaces = []
    for entry in sorted(wanted, key=_slot):
        interface = network.create_interface(
            region,
            subnet["SubnetId"],
            entry.get("Groups") or [default["GroupId"]],
            entry.get("Description", ""),
            owner=instance_id,
            kind=entry.get("InterfaceType", "interface"),
            tags=_tags_for(data, "network-interface"),
        )
        card, device = _slot(entry)
        interface["Attachment"] = pick(entry, "EnaSrdSpecification", "EnaQueueCount") | {
            "InstanceId": instance_id,
            "NetworkCardIndex": card,
            "DeviceIndex": device,
            "Status": "attached",
            "DeleteOnTermination": True,
        }
        if len(wanted) == 1 and entry.get(
            "AssociatePublicIpAddress", subnet["MapPublicIpOnLaunch"]
        ):
            interface["Association"] = {"PublicIp": f"198.51.100.{len(region.ec2.instances) % 256}"}
        interfaces.append(interface)
    return interfaces


def _slot(interface: Json) -> tuple[int, int]:
    return interface.get("NetworkCardIndex", 0), interface.get("DeviceIndex", 0)


def _attach_volumes(
    region: Region, instance_id: str, data: Json, image: Json, zone: catalogue.Zone
) -> list[Json]:
    devices: dict[str, Json] = {}
    for mapping in image["BlockDeviceMappings"] + data.get("BlockDeviceMappings", []):
        if "Ebs" in mapping:
            devices[mapping["DeviceName"]] = devices.get(mapping["DeviceName"], {}) | mapping["Ebs"]
    mappings = []
    for device, ebs in devices.items():
        volume = region.ec2.volumes.add(
            **pick(ebs, "VolumeType", "Iops", "Throughput", "KmsKeyId"),
            Size=ebs.get("VolumeSize"),
            Encrypted=ebs.get("Encrypted", False),
            AvailabilityZone=zone.name,
            State="in-use",
            Attachments=[{"InstanceId": instance_id, "Device": device, "State": "attached"}],
            Tags=tag_list(_tags_for(data, "volume")),
        )
        attachment = {"DeleteOnTermination": ebs.get("DeleteOnTermination", True)}
        mappings.append({"DeviceName": device, "Ebs": attachment | pick(volume, "VolumeId")})
    return mappings
