"""KMS keys, as the services that encrypt with them see them."""

from emulator.documents import dig
from emulator.state import Region


def is_usable(region: Region, reference: str) -> bool:
    """Whether a key id, an alias or the ARN of either names an enabled key."""
    name = reference.removeprefix(region.arn("kms", "")).removeprefix("key/")
    if name.startswith("alias/aws/"):
        return True
    target: str = dig(region.of_type("AWS::KMS::Alias").get(name), "TargetKeyId", name)
    key = region.of_type("AWS::KMS::Key").get(target.rpartition("/")[2])
    return key is not None and bool(key.get("Enabled", True))
