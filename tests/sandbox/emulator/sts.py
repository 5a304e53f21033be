"""STS."""

from emulator.documents import Json
from emulator.identity import ACCOUNT, caller
from emulator.operations import operation
from emulator.state import Region


@operation("sts")
def get_caller_identity(region: Region, request: Json) -> Json:
    return {
        "Account": ACCOUNT,
        "Arn": caller().session_arn(region.partition),
        "UserId": "AROASANDBOX:sandbox",
    }
