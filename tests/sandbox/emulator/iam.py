"""IAM: what a role may do, who may assume it, and which documents are acceptable."""

import json
import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import cache

from emulator.digests import Digest, digest
from emulator.documents import Json, as_list, dig, package_folder
from emulator.errors import AwsError
from emulator.state import Region

INLINE_POLICIES_LIMIT = 10_240
POLICIES_PER_ROLE = 10
STATEMENT_KEYS = {"Sid", "Effect", "Condition"} | {
    prefix + key for prefix in ("", "Not") for key in ("Action", "Resource", "Principal")
}
CONDITION_OPERATOR = re.compile(
    r"(For(AllValues|AnyValue):)?"
    r"(String(Not)?(Equals(IgnoreCase)?|Like)|Arn(Not)?(Equals|Like)|(Not)?IpAddress|Bool|Null"
    r"|BinaryEquals|(Numeric|Date)((Not)?Equals|(Less|Greater)Than(Equals)?))(IfExists)?"
)


@cache
def _aws_managed_documents() -> Digest:
    return digest(_read_managed_policies)


def _read_managed_policies() -> Json:
    source = (package_folder("moto") / "iam/aws_managed_policies.py").read_text()
    policies = json.loads(source.split('"""')[1], strict=False)
    return {policy["Path"] + name: policy["Document"] for name, policy in policies.items()}


def policy_document(region: Region, arn: str) -> Json:
    path = arn.removeprefix(f"arn:{region.partition}:iam::aws:policy")
    document: Json | None = dig(region.cloud.iam.policies.get(arn), "Document")
    document = document or _aws_managed_documents().get(path)
    if document is None:
        raise AwsError("NoSuchEntity", f"Policy {arn} does not exist or is not attachable.")
    return document


def find_role(region: Region, arn: str) -> Json | None:
    role = region.cloud.iam.roles.get(arn.rpartition("/")[2])
    return role if role and role["Arn"] == arn else None


def require_role(region: Region, name: str) -> Json:
    if name not in region.cloud.iam.roles:
        raise AwsError("NoSuchEntity", f"The role with name {name} cannot be found.")
    return region.cloud.iam.roles[name]


def find_instance_profile(region: Region, reference: Json) -> Json | None:
    name = reference.get("Name") or reference.get("Arn", "").rpartition("/")[2]
    return region.cloud.iam.instance_profiles.get(name)


def without_path(role_arn: str) -> str:
    return re.sub(r":role/.*/", ":role/", role_arn)


def has_policy(role: Json, name: str) -> bool:
    return any(arn.endswith(f"/{name}") for arn in role["ManagedPolicyArns"])


def policies_of(region: Region, role: Json) -> tuple[Json, ...]:
    managed = (policy_document(region, arn) for arn in role["ManagedPolicyArns"])
    return (*managed, *role["InlinePolicies"].values())


def allows(
    region: Region,
    role: Json,
    action: str,
    resource: str | None = None,
    applies: Callable[[Json], bool] = lambda _: True,
) -> bool:
    """Whether the role may do this to a resource, or to any. Only `applies` weighs conditions."""
    documents = policies_of(region, role)
    statements = [item for document in documents for item in as_list(document["Statement"])]
    statements = list(filter(applies, statements))

    def covers(statement: Json, name: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in as_list(statement.get("Resource")))

    return any(
        grants(statement, action) and (resource is None or covers(statement, resource))
        for statement in statements
    ) and not any(
        statement["Effect"] == "Deny"
        and "Condition" not in statement
        and _names(statement, action)
        and covers(statement, resource or "*")
        for statement in statements
    )


def trusts(role: Json, service: str, *actions: str) -> bool:
    statements = [
        statement
        for statement in as_list(role["TrustPolicy"]["Statement"])
        if service in as_list(dig(statement, "Principal.Service"))
    ]
    return all(
        any(grants(statement, action) for statement in statements)
        for action in ("sts:AssumeRole", *actions)
    )


def trusts_web_identity(region: Region, role: Json, issuer: str, subject: str) -> bool:
    host = issuer.removeprefix("https://")
    provider = region.arn("iam", f"oidc-provider/{host}")
    audiences = dig(region.cloud.iam.oidc_providers.get(provider), "ClientIdList", [])
    claims = {f"{host}:sub": subject, f"{host}:aud": "sts.amazonaws.com"}
    return "sts.amazonaws.com" in audiences and any(
        grants(statement, "sts:AssumeRoleWithWebIdentity")
        and provider in as_list(dig(statement, "Principal.Federated"))
        and all(
            any(fnmatchcase(claims.get(key, ""), pattern) for pattern in as_list(patterns))
            for condition in statement.get("Condition", {}).values()
            for key, patterns in condition.items()
        )
        for statement in as_list(role["TrustPolicy"]["Statement"])
    )


def grants(statement: Json, action: str) -> bool:
    return statement["Effect"] == "Allow" and _names(statement, action)


def _names(statement: Json, action: str) -> bool:
    return _is_among(action, tuple(as_list(statement.get("Action"))))


@cache
def _is_among(action: str, patterns: tuple[str, ...]) -> bool:
    return any(wildcard_matches(action.lower(), pattern.lower()) for pattern in patterns)


def wildcard_matches(text: str, pattern: str) -> bool:
    if "*" not in pattern and "?" not in pattern:
        return text == pattern
    # Most patterns fail on their first letters, and need not be compiled.
    start = pattern.replace("?", "*").partition("*")[0]
    return text.startswith(start) and fnmatchcase(text, pattern.replace("[", "[[]"))


def policy_size(document: Json) -> int:
    return len(re.sub(r"\s", "", json.dumps(document)))


def parse_policy(region: Region, given: Json | str, *required: str) -> Json:
    """Reads a policy whose every statement has, or negates, each `required` element."""
    try:
        document: Json = json.loads(given) if isinstance(given, str) else given
    except ValueError:
        raise _malformed("The policy is not valid JSON.") from None
    statements = as_list(dig(document, "Statement"))
    if not statements or set(document) - {"Version", "Id", "Statement"}:
        raise _malformed("Syntax errors in policy.")
    if document.get("Version", "2012-10-17") not in ("2012-10-17", "2008-10-17"):
        raise _malformed("The policy must contain a valid version string")
    for statement in statements:
        _check_statement(region, statement, required)
    ids = [statement["Sid"] for statement in statements if statement.get("Sid")]
    if len(ids) != len(set(ids)):
        raise _malformed("Statement IDs (SID) in a single policy must be unique.")
    return document


def _check_statement(region: Region, statement: Json, required: tuple[str, ...]) -> None:
    if dig(statement, "Effect") not in ("Allow", "Deny") or set(statement) - STATEMENT_KEYS:
        raise _malformed("Syntax errors in policy.")
    for element in ("Action", "Resource", "Principal"):
        present = bool(statement.get(element) or statement.get(f"Not{element}"))
        if present != (element == "Action" or element in required):
            raise _malformed(
                f"{'Has prohibited' if present else 'Missing required'} field {element}"
            )
    for action in as_list(statement.get("Action")):
        if not re.fullmatch(r"\*|[\w-]+:[\w*?-]+", str(action)):
            raise _malformed("Actions/Conditions must be prefaced by a vendor, e.g., iam, ec2.")
    for resource in as_list(statement.get("Resource")):
        parts = str(resource).split(":")
        if resource != "*" and (parts[0] != "arn" or len(parts) < 6):
            raise _malformed(f'Resource {resource} must be in ARN format or "*".')
        if resource != "*" and parts[1] not in (region.partition, "*"):
            raise _malformed(f'Partition "{parts[1]}" is not valid for resource "{resource}".')
    for principal in as_list(dig(statement, "Principal.AWS")):
        ours = str(principal).startswith(region.arn("iam", "role/"))
        signs_in = any(principal.endswith(f"/{item.role}") for item in region.cloud.credentials)
        if ours and not signs_in and not find_role(region, principal):
            raise _malformed(f"Invalid principal in policy: {principal}")
    if not all(map(CONDITION_OPERATOR.fullmatch, statement.get("Condition", {}))):
        raise _malformed("Syntax errors in policy: unknown condition operator.")


def _malformed(message: str) -> AwsError:
    return AwsError("MalformedPolicyDocument", message)


def check_quota(quota: str, used: int, limit: int) -> None:
    if used > limit:
        raise AwsError("LimitExceeded", f"Cannot exceed quota for {quota}: {limit}")


def set_policies(region: Region, role: Json, managed: list[str], inline: dict[str, Json]) -> None:
    for arn in managed:
        policy_document(region, arn)
    check_quota("PoliciesPerRole", len(managed), POLICIES_PER_ROLE)
    check_quota("inline policy size", sum(map(policy_size, inline.values())), INLINE_POLICIES_LIMIT)
    role.update(ManagedPolicyArns=managed, InlinePolicies=inline)
