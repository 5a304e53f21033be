"""What stops a node or a pod, judged with no sandbox running."""

import json
from types import SimpleNamespace

import pytest

from emulator.errors import AwsError
from emulator.karpenter import leader, node_classes
from emulator.karpenter.flavors import KARPENTER
from emulator.karpenter.offerings import POOL_LABEL, Offering
from emulator.kubernetes import joining, node_settings, pod_addresses, pods, user_data
from emulator.kubernetes.nodes import Nodes

LARGE = {
    "InstanceType": "m5.large",
    "VCpuInfo": {"DefaultVCpus": 2},
    "MemoryInfo": {"SizeInMiB": 8192},
    "NetworkInfo": {
        "DefaultNetworkCardIndex": 0,
        "NetworkCards": [{"MaximumNetworkInterfaces": 3}],
        "Ipv4AddressesPerInterface": 10,
        "EfaInfo": {"MaximumEfaInterfaces": 1},
    },
}


@pytest.fixture(autouse=True)
def _calm():
    """Takes the place of the fixture that starts a sandbox."""


def boot(text, family="bottlerocket", instance_type="m5.large", release="1.64.0"):
    endpoint = SimpleNamespace(endpoint="https://right")
    groups = {"web": {"amiType": "BOTTLEROCKET_x86_64"}}
    cluster = SimpleNamespace(name="demo", plane=endpoint, nodegroups=groups, service_cidr="")
    tags = {"kubernetes.io/cluster/demo": "owned", "eks:nodegroup-name": "web"}
    instance = {
        "PrivateDnsName": "node",
        "InstanceType": instance_type,
        "Software": {"Family": family, "Variant": "nvidia", "Release": release},
        "Tags": [{"Key": key, "Value": value} for key, value in tags.items()],
        "UserData": text,
    }
    return Nodes(None, cluster)._boot(instance)


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ('container-log-max-size = "50MB"', 'container-log-max-size = "50Mi"'),
        ('image-maximum-gc-age = "7d"', 'image-maximum-gc-age = "168h"'),
        ('pod-pids-limit = "99"', "pod-pids-limit = 99"),
        ('seccomp-default = "true"', "seccomp-default = true"),
        ('kube-reserved.memory = "1GB"', 'kube-reserved.memory = "1Gi"'),
        ("maxPods = 50", "max-pods = 50"),
    ],
)
def test_bottlerocket_refuses_a_setting(wrong, right):
    assert wrong.split()[0] in boot(f"[settings.kubernetes]\n{wrong}").boot_problem
    assert boot(f"[settings.kubernetes]\n{right}").boot_problem is None


@pytest.mark.parametrize(
    ("wrong", "mended"),
    [
        ({"imageMaximumGCAge": "7d"}, {"imageMaximumGCAge": "1h30m"}),
        ({"podPidsLimit": "99"}, {"podPidsLimit": None}),
        ({"reservedSystemCPUs": "0-1"}, {"kubeReservedCgroup": "", "systemReservedCgroup": ""}),
    ],
)
def test_the_kubelet_refuses_a_config(wrong, mended):
    def problem(config):
        head = {"apiVersion": "node.eks.aws/v1alpha1", "kind": "NodeConfig"}
        text = json.dumps(head | {"spec": {"kubelet": {"config": config}}})
        return boot(text, "al2023").boot_problem

    assert next(iter(wrong)) in problem(wrong)
    assert problem(wrong | mended) is None


def test_a_managed_node_goes_to_the_endpoint_that_its_settings_name():
    text = '[settings.kubernetes]\napi-server = "https://wrong"'
    assert boot(text).bootstrap.endpoint == "https://wrong"
    assert boot("[settings.kubernetes]").bootstrap.endpoint == "https://right"


def test_karpenter_passes_on_no_misspelt_key():
    bootstrap = user_data.parse("bottlerocket", "settings.kubernetes.maxPods = 50")
    instance = {"Claim": {}, "InstanceType": "m5.large", "Software": {}}
    assert not list(joining.boot_problems(instance, bootstrap))


def test_a_g7_needs_a_newer_bottlerocket():
    assert "does not boot" in boot("", instance_type="g7.2xlarge", release="1.62.1").boot_problem
    assert boot("", instance_type="g7.2xlarge").boot_problem is None
    assert boot("", instance_type="g7e.2xlarge", release="1.62.1").boot_problem is None


@pytest.mark.parametrize(
    ("env", "addresses"),
    [
        ({"MAX_ENI": "2"}, 18),
        ({"AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG": "true"}, 18),
        ({"MAX_ENI": "9"}, 27),
    ],
)
def test_the_cni_limits_addresses(env, addresses):
    assert pod_addresses.are_limited({"env": env})
    assert pod_addresses.count(LARGE, {"env": env}) == addresses
    assert not pod_addresses.are_limited({"env": env | {"ENABLE_PREFIX_DELEGATION": "true"}})


def test_a_trunk_or_an_efa_takes_an_interface():
    layout = [("interface", 0), ("efa-only", 0), ("efa-only", 1), ("efa", 2)]
    interfaces = [
        {"InterfaceType": kind, "Attachment": {"NetworkCardIndex": card}} for kind, card in layout
    ]
    assert pod_addresses.efa_only_interfaces({"NetworkInterfaces": interfaces}) == 1
    assert pod_addresses.are_limited({}, taken=1) and not pod_addresses.are_limited({})
    assert pod_addresses.count(LARGE, {}, taken=1) == 18


def test_the_pod_after_the_last_address_waits():
    specs = [{"hostNetwork": True}, {"nodeName": "other"}, {}, {}, {}, {"hostNetwork": True}]
    placed = [
        {"metadata": {"uid": str(uid), "creationTimestamp": ""}, "spec": {"nodeName": "a"} | spec}
        for uid, spec in enumerate(specs)
    ]
    assert [pod for pod in placed if pod_addresses.problem(pod, placed, 2)] == [placed[4]]


def test_karpenter_knows_huge_pages_only_from_an_overlay():
    def pages(pool):
        requirement = {"key": POOL_LABEL, "operator": "In", "values": ["gpu"]}
        overlay = {"spec": {"requirements": [requirement], "capacity": {"hugepages-2Mi": "8Mi"}}}
        offering = Offering(LARGE, {}, None, {POOL_LABEL: pool}, KARPENTER, [overlay], 0)
        return offering.capacity["hugepages-2Mi"]

    assert (pages("gpu"), pages("web")) == ("8Mi", "0")


@pytest.mark.parametrize("is_on", [True, False])
def test_overlays_are_behind_a_gate(is_on):
    gates = {"name": "FEATURE_GATES", "value": f"NodeOverlay={json.dumps(is_on)}"}
    metadata = {"labels": {"app.kubernetes.io/name": "karpenter"}}
    pod = {"metadata": metadata, "spec": {"containers": [{"env": [gates]}]}}
    assert pods.reads_overlays(pod) is is_on


def test_bottlerocket_reserves_the_huge_pages_that_it_is_told_to():
    assert node_settings.huge_pages({}) == 0
    assert node_settings.huge_pages({"kernel": {"sysctl": {"vm.nr_hugepages": "64"}}}) == 64


def test_karpenter_adds_to_user_data():
    with pytest.raises(AwsError, match="limited to 16384"):
        node_classes.check_user_data_size({"userData": "a" * 15_000})
    node_classes.check_user_data_size({"userData": "a" * 14_000})
    node_classes.check_user_data_size({"userData": "a" * 15_000, "amiFamily": "Custom"})


def test_a_class_that_lists_interfaces_takes_only_types_that_they_fit():
    def efas(*layout):
        keys = ("networkCardIndex", "deviceIndex", "interfaceType")
        spec = {"networkInterfaces": [dict(zip(keys, item, strict=True)) for item in layout]}
        return node_classes.NodeClass({"spec": spec}, [], [], [], []).efas_on(LARGE)

    primary = (0, 0, "interface")
    assert (efas(), efas(primary), efas(primary, (0, 1, "efa-only"))) == (1, 0, 1)
    assert efas(primary, (1, 0, "efa-only")) is None
    assert efas(primary, (0, 1, "efa-only"), (0, 2, "efa-only")) is None


def test_karpenter_reads_the_dns_service_only_as_it_starts(monkeypatch):
    plane = SimpleNamespace(services=SimpleNamespace(get=lambda *_: None))
    cluster = SimpleNamespace(addons={}, bootstrap_addons=set(), plane=plane, is_ipv6=True)
    first, second = ({"metadata": {"uid": uid}} for uid in "ab")
    early = leader.elect(cluster, [first], None)
    cluster.addons["coredns"] = {"status": "DEGRADED"}
    assert early.assumes_ipv4 and leader.elect(cluster, [second, first], early) is early
    restarted = leader.elect(cluster, [second], early)
    assert not restarted.assumes_ipv4

    def problems(launcher):
        interface = {"SubnetId": "a", "InterfaceType": "interface"}
        instance = {"NetworkInterfaces": [interface], "IsForIpv4": launcher.assumes_ipv4}
        ec2 = SimpleNamespace(subnets={"a": {"AssignIpv6AddressOnCreation": True}})
        return " ".join(joining._network_problems(SimpleNamespace(ec2=ec2), cluster, instance))

    monkeypatch.setattr(joining, "interface_problems", lambda *_: [])
    assert "no kube-dns Service" in problems(early) and not problems(restarted)
