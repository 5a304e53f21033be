"""EC2's resources in one region."""

from collections.abc import Iterator

from emulator.documents import Json, new_id
from emulator.errors import AwsError


class Table(dict[str, Json]):
    """The records of one kind, by id."""

    def __init__(self, prefix: str, id_field: str, not_found_code: str) -> None:
        super().__init__()
        self.prefix = prefix
        self.id_field = id_field
        self.not_found_code = not_found_code

    def add(self, **fields: object) -> Json:
        record: Json = {self.id_field: new_id(self.prefix), "Tags": [], **fields}
        self[record[self.id_field]] = record
        return record

    def require(self, identifier: str) -> Json:
        if identifier not in self:
            message = f"The {self.id_field} '{identifier}' does not exist"
            raise AwsError(self.not_found_code, message)
        return self[identifier]

    def where(self, **fields: object) -> list[Json]:
        return [
            record
            for record in self.values()
            if all(record.get(name) == value for name, value in fields.items())
        ]


class Ec2:
    def __init__(self) -> None:
        self.addresses = Table("eipalloc", "AllocationId", "InvalidAllocationID.NotFound")
        self.egress_only_gateways = Table(
            "eigw", "EgressOnlyInternetGatewayId", "InvalidGatewayID.NotFound"
        )
        self.endpoints = Table("vpce", "VpcEndpointId", "InvalidVpcEndpointId.NotFound")
        self.images = Table("ami", "ImageId", "InvalidAMIID.NotFound")
        self.instances = Table("i", "InstanceId", "InvalidInstanceID.NotFound")
        self.interfaces = Table("eni", "NetworkInterfaceId", "InvalidNetworkInterfaceID.NotFound")
        self.internet_gateways = Table(
            "igw", "InternetGatewayId", "InvalidInternetGatewayID.NotFound"
        )
        self.launch_templates = Table("lt", "LaunchTemplateId", "InvalidLaunchTemplateId.NotFound")
        self.nat_gateways = Table("nat", "NatGatewayId", "NatGatewayNotFound")
        self.placement_groups = Table("pg", "GroupId", "InvalidPlacementGroup.Unknown")
        self.reservations = Table(
            "cr", "CapacityReservationId", "InvalidCapacityReservationId.NotFound"
        )
        self.route_tables = Table("rtb", "RouteTableId", "InvalidRouteTableID.NotFound")
        self.rules = Table("sgr", "SecurityGroupRuleId", "InvalidSecurityGroupRuleId.NotFound")
        self.security_groups = Table("sg", "GroupId", "InvalidGroup.NotFound")
        self.subnets = Table("subnet", "SubnetId", "InvalidSubnetID.NotFound")
        self.volumes = Table("vol", "VolumeId", "InvalidVolume.NotFound")
        self.vpcs = Table("vpc", "VpcId", "InvalidVpcID.NotFound")

    def tables(self) -> Iterator[tuple[str, Table]]:
        yield from vars(self).items()

    def live_instances(self) -> list[Json]:
        return [item for item in self.instances.values() if item["State"]["Name"] != "terminated"]


def dependency_violation(identifier: str) -> AwsError:
    return AwsError("DependencyViolation", f"resource {identifier} has a dependent object")
