"""Network interfaces, and where a subnet's routes lead."""

from ipaddress import ip_network

from emulator.documents import Json, dig, tag_list, values_at
from emulator.ec2 import security_groups
from emulator.errors import AwsError
from emulator.identity import ACCOUNT
from emulator.state import Region

HTTPS = 443
RESERVED_ADDRESSES = 5
# A documentation address, standing for any host on the internet.
INTERNET_HOST: Json = {"PrivateIpAddress": "203.0.113.1"}


def create_interface(
    region: Region,
    subnet_id: str,
    group_ids: list[str],
    description: str,
    *,
    owner: str | None = None,
    kind: str = "interface",
    tags: dict[str, str] | None = None,
) -> Json:
    """Makes an interface. One with an `owner` is in use, and only that owner can remove it."""
    subnet = region.ec2.subnets.require(subnet_id)
    groups = [region.ec2.security_groups.require(group_id) for group_id in group_ids]
    for group in groups:
        if group["VpcId"] != subnet["VpcId"]:
            raise AwsError(
                "InvalidParameter",
                f"Security group {group['GroupId']} and subnet {subnet_id} belong to "
                "different networks.",
            )
    return region.ec2.interfaces.add(
        SubnetId=subnet_id,
        VpcId=subnet["VpcId"],
        AvailabilityZone=subnet["AvailabilityZone"],
        PrivateIpAddress=None if kind == "efa-only" else _free_address(region, subnet),
        Groups=[{"GroupId": group["GroupId"], "GroupName": group["GroupName"]} for group in groups],
        Description=description,
        InterfaceType=kind,
        Status="in-use" if owner else "available",
        RequesterManaged=bool(owner and not owner.startswith("i-")),
        OwnerId=ACCOUNT,
        TagSet=tag_list(tags or {}),
        Owner=owner,
    )


def release_interfaces(region: Region, owner: str) -> None:
    for interface in region.ec2.interfaces.where(Owner=owner):
        del region.ec2.interfaces[interface["NetworkInterfaceId"]]


def _used_addresses(region: Region, subnet: Json) -> set[str]:
    interfaces = region.ec2.interfaces.where(SubnetId=subnet["SubnetId"])
    return {address for item in interfaces if (address := item["PrivateIpAddress"])}


def free_address_count(region: Region, subnet: Json) -> int:
    size = ip_network(subnet["CidrBlock"]).num_addresses
    return size - RESERVED_ADDRESSES - len(_used_addresses(region, subnet))


def _free_address(region: Region, subnet: Json) -> str:
    # Addresses go round, since a node that took a late node's address would take its name too.
    used, network = _used_addresses(region, subnet), ip_network(subnet["CidrBlock"])
    usable = network.num_addresses - RESERVED_ADDRESSES
    for _ in range(usable):
        subnet["AddressesGiven"] = subnet.get("AddressesGiven", -1) + 1
        address = str(network[RESERVED_ADDRESSES - 1 + subnet["AddressesGiven"] % usable])
        if address not in used:
            return address
    message = f"There are not enough free addresses in subnet '{subnet['SubnetId']}'."
    raise AwsError("InsufficientFreeAddressesInSubnet", message)


def route_table_of(region: Region, subnet_id: str) -> Json:
    tables = region.ec2.route_tables.where(VpcId=region.ec2.subnets[subnet_id]["VpcId"])
    explicit = [item for item in tables if subnet_id in values_at(item, "Associations.SubnetId")]
    return (explicit or [item for item in tables if any(values_at(item, "Associations.Main"))])[0]


def _default_route(region: Region, subnet_id: str) -> Json:
    routes = route_table_of(region, subnet_id)["Routes"]
    return next((item for item in routes if item.get("DestinationCidrBlock") == "0.0.0.0/0"), {})


def is_public(region: Region, subnet_id: str) -> bool:
    gateway = region.ec2.internet_gateways.get(
        _default_route(region, subnet_id).get("GatewayId", "")
    )
    return bool(dig(gateway, "Attachments"))


def reaches_internet(region: Region, interface: Json) -> bool:
    if not security_groups.permits(region, interface, INTERNET_HOST, HTTPS, egress=True):
        return False
    route = _default_route(region, interface["SubnetId"])
    if nat := region.ec2.nat_gateways.get(route.get("NatGatewayId", "")):
        return nat["State"] == "available" and is_public(region, nat["SubnetId"])
    has_public_address = "Association" in interface
    return "TransitGatewayId" in route or (
        has_public_address and is_public(region, interface["SubnetId"])
    )


def reaches_service(region: Region, interface: Json, service: str) -> bool:
    """Whether HTTPS from an interface gets to an AWS service such as `ecr.api`."""
    for endpoint in region.ec2.endpoints.where(VpcId=interface["VpcId"], State="available"):
        if not endpoint["ServiceName"].endswith(f".{region.name}.{service}"):
            continue
        if endpoint["VpcEndpointType"] == "Gateway":
            table = route_table_of(region, interface["SubnetId"])
            if table["RouteTableId"] in endpoint["RouteTableIds"]:
                return security_groups.permits(region, interface, INTERNET_HOST, HTTPS, egress=True)
        elif endpoint["PrivateDnsEnabled"]:
            # Private DNS sends all of the VPC's traffic here, even where there is a NAT gateway.
            targets = region.ec2.interfaces.where(Owner=endpoint["VpcEndpointId"])
            return any(security_groups.connects(region, interface, item, HTTPS) for item in targets)
    return reaches_internet(region, interface)
