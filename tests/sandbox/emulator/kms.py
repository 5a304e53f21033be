"""KMS keys, as the services that encrypt with them see them."""

from emulator import iam
from emulator.documents import Json, as_list, dig
from emulator.errors import AwsError
from emulator.identity import ACCOUNT
from emulator.state import Region

AWS_MANAGED = "alias/aws/"
VOLUME_ACTIONS = ("kms:CreateGrant", "kms:Decrypt", "kms:GenerateDataKeyWithoutPlaintext")


def _key_id(region: Region, reference: str) -> str:
    name = reference.removeprefix(region.arn("kms", "")).removeprefix("key/")
    target: str = dig(region.of_type("AWS::KMS::Alias").get(name), "TargetKeyId", name)
    return target.rpartition("/")[2]


def is_usable(region: Region, reference: str) -> bool:
    """Whether a key id, an alias or the ARN of either names an enabled key."""
    key = region.of_type("AWS::KMS::Key").get(_key_id(region, reference))
    return AWS_MANAGED in reference or (key is not None and bool(key.get("Enabled", True)))


def check_volume_access(region: Region, role: Json, reference: str) -> None:
    """Whoever launches an instance must be allowed the key of its volumes."""
    key_id = _key_id(region, reference)
    if AWS_MANAGED in reference or key_id not in region.of_type("AWS::KMS::Key"):
        return
    for action in VOLUME_ACTIONS:
        if not _allows(region, role, action, key_id):
            raise AwsError(
                "InvalidKMSKey.InvalidState",
                "The KMS key provided is in an incorrect state "
                f"(sandbox: the role {role['RoleName']} is not allowed {action} on it)",
            )


def _allows(region: Region, role: Json, action: str, key_id: str) -> bool:
    """A key's policy names the role, or leaves the matter to the account, as the default does."""
    account = {ACCOUNT, region.arn("iam", "root")}
    principals = account
    if policy := region.of_type("AWS::KMS::Key")[key_id].get("KeyPolicy"):
        statements = as_list(iam.parse_policy(region, policy, "Principal", "Resource")["Statement"])
        principals = {
            principal
            for statement in statements
            if iam.grants(statement, action)
            for principal in as_list(dig(statement, "Principal.AWS", statement.get("Principal")))
            if isinstance(principal, str)
        }
    if principals & {role["Arn"], "*"}:
        return True
    arn = region.arn("kms", f"key/{key_id}")
    aliases = {
        name for name in region.of_type("AWS::KMS::Alias") if _key_id(region, name) == key_id
    }

    def applies(statement: Json) -> bool:
        wanted = dig(statement, "Condition.ForAnyValue:StringEquals.kms:ResourceAliases")
        return wanted is None or not aliases.isdisjoint(as_list(wanted))

    return bool(principals & account) and iam.allows(region, role, action, arn, applies)
