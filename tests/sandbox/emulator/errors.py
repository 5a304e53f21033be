"""Refusals, in the terms that AWS uses."""


class AwsError(Exception):
    """An error that reaches the client with AWS's code for it."""

    def __init__(self, code: str, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.status = status


def validation_error(message: str) -> AwsError:
    """How CloudFormation and Auto Scaling refuse a request."""
    return AwsError("ValidationError", message)


def invalid_parameter(message: str) -> AwsError:
    """How EKS refuses a request."""
    return AwsError("InvalidParameterException", message)


def invalid_value(message: str) -> AwsError:
    """How EC2 refuses a request."""
    return AwsError("InvalidParameterValue", message)
