"""SSM Parameter Store, with the public parameters that name node images."""

from emulator.documents import Json, now
from emulator.ec2 import images
from emulator.errors import AwsError
from emulator.operations import operation
from emulator.state import Region


def find_parameter(region: Region, name: str) -> Json | None:
    if (value := images.public_parameter(region, name)) is None:
        return region.parameters.get(name)
    return {
        "Name": name,
        "Type": "String",
        "Value": value,
        "Version": 1,
        "DataType": "text",
        "ARN": f"arn:{region.partition}:ssm:{region.name}::parameter{name}",
    }


@operation("ssm")
def get_parameter(region: Region, request: Json) -> Json:
    if parameter := find_parameter(region, request["Name"]):
        return {"Parameter": parameter}
    # The real message does not name the parameter either.
    raise AwsError("ParameterNotFound", "")


@operation("ssm")
def get_parameters(region: Region, request: Json) -> Json:
    found = {name: find_parameter(region, name) for name in sorted(request["Names"])}
    return {
        "Parameters": [parameter for parameter in found.values() if parameter],
        "InvalidParameters": [name for name, parameter in found.items() if not parameter],
    }


@operation("ssm")
def put_parameter(region: Region, request: Json) -> Json:
    name = request["Name"]
    if name.lstrip("/").lower().startswith(("aws", "ssm")):
        raise AwsError("AccessDeniedException", f"No access to reserved parameter name: {name}.")
    if name in region.parameters and not request.get("Overwrite"):
        raise AwsError("ParameterAlreadyExists", "The parameter already exists.")
    version = region.parameters.get(name, {}).get("Version", 0) + 1
    region.parameters[name] = {
        "Name": name,
        "Type": request.get("Type", "String"),
        "Value": request["Value"],
        "Version": version,
        "DataType": request.get("DataType", "text"),
        "LastModifiedDate": now(),
        "ARN": region.arn("ssm", f"parameter/{name.lstrip('/')}"),
    }
    return {"Version": version, "Tier": "Standard"}
