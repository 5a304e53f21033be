"""What differs between Karpenter and Auto Mode."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Flavor:
    """`group` is the API group of the node class, and the prefix of instance labels."""

    group: str
    classes: str

    @property
    def class_finalizer(self) -> str:
        return f"{self.group}/termination"


KARPENTER = Flavor("karpenter.k8s.aws", "/apis/karpenter.k8s.aws/v1/ec2nodeclasses")
AUTO_MODE = Flavor("eks.amazonaws.com", "/apis/eks.amazonaws.com/v1/nodeclasses")
