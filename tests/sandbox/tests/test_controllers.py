"""Karpenter, Auto Mode, Fargate and load balancers act only as the real ones could."""

import json

import blueprints
import pytest
from harness import Sandbox, attribute, eventually, ref, resource

from emulator.karpenter.offerings import EFA
from emulator.kubernetes.pods import KARPENTER_ACTIONS

NODES = "/api/v1/nodes"
PODS = "/api/v1/namespaces/default/pods"
CLAIMS = "/apis/karpenter.sh/v1/nodeclaims"
EVENTS = "/api/v1/namespaces/default/events"
CLASSES = "/apis/eks.amazonaws.com/v1/nodeclasses"
POOLS = "/apis/karpenter.sh/v1/nodepools"


def pool(name, group, kind, requirements=(), **spec):
    node = {
        "nodeClassRef": {"group": group, "kind": kind, "name": "default"},
        "requirements": requirements,
    }
    return {
        "apiVersion": "karpenter.sh/v1",
        "kind": "NodePool",
        "metadata": {"name": name},
        "spec": {"template": {"spec": node}} | spec,
    }


def spread(name, replicas, **pod):
    term = {
        "topologyKey": "kubernetes.io/hostname",
        "labelSelector": {"matchLabels": {"app": name}},
    }
    affinity = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}
    return blueprints.deployment(name, replicas, affinity=affinity, **pod)


def fargate_profile(cluster, namespace, subnet="A"):
    return resource(
        "EKS::FargateProfile",
        ClusterName=cluster["Name"],
        PodExecutionRoleArn=attribute("PodRole.Arn"),
        Subnets=[cluster[subnet]],
        Selectors=[{"Namespace": namespace}],
    )


def karpenter_on_fargate(cluster):
    host = cluster["OpenIdConnectIssuerUrl"].removeprefix("https://")
    trust = {
        "Effect": "Allow",
        "Action": "sts:AssumeRoleWithWebIdentity",
        "Principal": {"Federated": ref("Provider")},
        "Condition": {"StringEquals": {f"{host}:sub": "system:serviceaccount:karpenter:karpenter"}},
    }
    allow = {"Effect": "Allow", "Action": KARPENTER_ACTIONS, "Resource": "*"}
    resources = {
        "PodRole": blueprints.role("eks-fargate-pods"),
        "Profile": fargate_profile(cluster, "karpenter"),
        "Provider": resource(
            "IAM::OIDCProvider", Url=f"https://{host}", ClientIdList=["sts.amazonaws.com"]
        ),
        "Controller": resource(
            "IAM::Role",
            AssumeRolePolicyDocument={"Statement": [trust]},
            Policies=[{"PolicyName": "controller", "PolicyDocument": {"Statement": [allow]}}],
        ),
        "Node": blueprints.role("ec2", *blueprints.NODE_POLICIES),
        "Entry": resource(
            "EKS::AccessEntry",
            ClusterName=cluster["Name"],
            PrincipalArn=attribute("Node.Arn"),
            Type="EC2_LINUX",
        ),
        "Key": resource("KMS::Key"),
        "Alias": resource("KMS::Alias", AliasName="alias/nodes", TargetKeyId=ref("Key")),
        "Fabric": resource("EC2::SecurityGroup", GroupDescription="EFA", VpcId=cluster["Vpc"]),
        "FabricIn": resource(
            "EC2::SecurityGroupIngress",
            GroupId=ref("Fabric"),
            SourceSecurityGroupId=ref("Fabric"),
            IpProtocol="-1",
        ),
        "FabricOut": resource(
            "EC2::SecurityGroupEgress",
            GroupId=ref("Fabric"),
            DestinationSecurityGroupId=ref("Fabric"),
            IpProtocol="-1",
        ),
        "Exposed": resource(
            "EC2::Subnet",
            VpcId=cluster["Vpc"],
            CidrBlock="10.0.9.0/24",
            AvailabilityZone="us-west-2b",
            MapPublicIpOnLaunch=True,
        ),
        "Link": resource(
            "EC2::SubnetRouteTableAssociation",
            SubnetId=ref("Exposed"),
            RouteTableId=cluster["Outside"],
        ),
    }
    arns = {name: attribute(f"{name}.Arn") for name in ("Controller", "Key")}
    return resources, arns | {name: ref(name) for name in ("Node", "Exposed", "Fabric")}


def check_efas_follow_requests(sandbox, cluster):
    """A node of a type with an EFA has none unless its pod or one of its daemons asks."""
    plugin = ("aws-efa-k8s-device-plugin", "--repo=https://aws.github.io/eks-charts")
    selector = {"karpenter.sh/nodepool": "hpc"}

    def apply_plugin(**resources):
        nodes = {"keys": list(selector), "values": ["hpc"]}
        values = json.dumps({"supportedInstanceLabels": nodes, "resources": resources})
        objects = sandbox.run("helm", "template", "efa", *plugin, "--values=-", stdin=values).stdout
        cluster.kubectl("apply", "--namespace=karpenter", "-f-", stdin=objects)

    def capacities():
        nodes = [node for node in cluster.ready(NODES) if "c5n" in json.dumps(node["metadata"])]
        return [node["status"]["capacity"] for node in nodes]

    types = {"key": "node.kubernetes.io/instance-type", "operator": "In", "values": ["c5n.9xlarge"]}
    apply_plugin()
    cluster.apply(
        pool("hpc", "karpenter.k8s.aws", "EC2NodeClass", [types]),
        spread("job", 1, nodeSelector=selector),
    )
    eventually(lambda: "no EFA" in json.dumps(cluster.items("/api/v1/namespaces/karpenter/pods")))
    # Seven of its eight interfaces have 29 addresses each, as one is reserved.
    assert [(item["pods"], EFA in item) for item in capacities()] == [("205", False)]

    apply_plugin(limits={EFA: "0"}, requests={EFA: "0"})
    cluster.kubectl("scale", "deployment/job", "--replicas=2")
    eventually(lambda: sorted(item.get(EFA, "0") for item in capacities()) == ["0", "1"])
    cluster.kubectl("delete", "--namespace=karpenter", f"daemonset/{plugin[0]}")
    cluster.kubectl("delete", "deployment/job", "nodepool/hpc")
    cluster.kubectl("delete", "nodeclaims", "--selector=karpenter.sh/nodepool=hpc")


def test_karpenter_acts_only_while_its_controller_runs(sandbox, cluster, scratch):
    roles = sandbox.deploy(scratch, *karpenter_on_fargate(cluster))

    def helm(*arguments, **values):
        sandbox.run(
            "helm",
            cluster.kubeconfig,
            "--namespace=karpenter",
            *arguments,
            stdin=json.dumps(values),
        )

    def install(chart, *flags, **values):
        reference = f"oci://public.ecr.aws/karpenter/{chart}"
        helm(
            "upgrade",
            "--install",
            chart,
            reference,
            "--version",
            "1.14.1",
            "--create-namespace",
            "--values=-",
            *flags,
            **values,
        )

    values = {
        "settings": {"clusterName": cluster["Name"], "reservedENIs": "1"},
        "serviceAccount": {"annotations": {"eks.amazonaws.com/role-arn": roles["Controller"]}},
    }
    install("karpenter-crd")
    install("karpenter", **values)
    eventually(lambda: "CoreDNS" in json.dumps(cluster.items("/api/v1/namespaces/karpenter/pods")))
    install("karpenter", dnsPolicy="Default", **values)

    spec = {
        "role": roles["Node"],
        "amiSelectorTerms": [{"alias": "bottlerocket@latest"}],
        "subnetSelectorTerms": [
            {"id": cluster["A"]},
            {"id": cluster["B"]},
            {"id": roles["Exposed"]},
        ],
        "blockDeviceMappings": [
            {"deviceName": "/dev/xvdb", "ebs": {"encrypted": True, "kmsKeyID": roles["Key"]}}
        ],
        "securityGroupSelectorTerms": [
            {"tags": {"aws:eks:cluster-name": cluster["Name"]}},
            {"id": roles["Fabric"]},
        ],
    }
    node_class = {
        "apiVersion": "karpenter.k8s.aws/v1",
        "kind": "EC2NodeClass",
        "metadata": {"name": "default"},
        "spec": spec,
    }
    arm = {"key": "kubernetes.io/arch", "operator": "In", "values": ["arm64"]}
    cluster.apply(
        node_class, pool("arm", "karpenter.k8s.aws", "EC2NodeClass", [arm]), spread("pair", 2)
    )
    eventually(lambda: "kms:CreateGrant" in json.dumps(cluster.items(EVENTS)))

    def allow_key(alias):
        document = blueprints.policy("kms:*")["PolicyDocument"]
        document["Statement"][0]["Condition"] = {
            "ForAnyValue:StringEquals": {"kms:ResourceAliases": alias}
        }
        sandbox.client("iam").put_role_policy(
            RoleName=roles["Controller"].rpartition("/")[2],
            PolicyName="key",
            PolicyDocument=json.dumps(document),
        )

    allow_key("alias/other")
    cluster.kubectl("delete", "event/arm.launch")
    eventually(lambda: "kms:CreateGrant" in json.dumps(cluster.items(EVENTS)))
    allow_key("alias/nodes")
    cluster.wait_for_ready(PODS, 2)
    exposed = [
        item["subnet"] for item in sandbox.control("GET", "/instances") if item["publicAddress"]
    ]
    assert exposed == [roles["Exposed"]]
    claims = cluster.wait_for_ready(CLAIMS, 2)
    assert {claim["metadata"]["labels"]["kubernetes.io/arch"] for claim in claims} == {"arm64"}

    check_efas_follow_requests(sandbox, cluster)

    helm("uninstall", "karpenter")
    eventually(lambda: not cluster.items("/api/v1/namespaces/karpenter/pods"))
    cluster.kubectl(
        "delete", "nodepool/arm", "ec2nodeclass/default", "deployment/pair", "--wait=false"
    )
    # The garbage collector would, but it takes up to half a minute to notice a new CRD.
    cluster.kubectl("delete", "nodeclaims", "--all", "--wait=false")
    assert cluster.kubectl(
        "wait", "--for=delete", "ec2nodeclass/default", "--timeout=1s", check=False
    ).returncode
    assert len(sandbox.control("GET", "/instances")) == 2

    install("karpenter", dnsPolicy="Default", **values)
    cluster.kubectl("wait", "--for=delete", "ec2nodeclass/default", "--timeout=90s")
    assert sandbox.control("GET", "/instances") == []
    helm("uninstall", "karpenter")


@pytest.mark.parametrize(
    ("subnet", "expected"),
    [("A", "currently has Fargate profile"), ("Public", "not a private subnet")],
)
def test_fargate_profiles_come_one_at_a_time_and_in_private_subnets(
    sandbox, cluster, scratch, subnet, expected
):
    profiles = {name.title(): fargate_profile(cluster, name, subnet) for name in ("one", "two")}
    assert (
        sandbox.attempt(scratch, profiles | {"PodRole": blueprints.role("eks-fargate-pods")})
        == "ROLLBACK_COMPLETE"
    )
    assert expected in sandbox.failures(scratch)


def test_a_fargate_profile_cannot_overlap_an_identity_provider(
    sandbox: Sandbox, cluster: dict, scratch: str
) -> None:
    provider = resource(
        "EKS::IdentityProviderConfig",
        ClusterName="shared",
        IdentityProviderConfigName="staff",
        Type="oidc",
        Oidc={"ClientId": "kubernetes", "IssuerUrl": "https://login.example.com"},
    )
    resources = {
        "Provider": provider,
        "PodRole": blueprints.role("eks-fargate-pods"),
        "Profile": fargate_profile(cluster, "jobs"),
    }
    sandbox.control("POST", "/timing", seconds={provider["Type"]: 600, "AWS::IAM::Role": 0.1})
    assert sandbox.attempt(scratch, resources) == "ROLLBACK_COMPLETE"
    assert "currently has update" in sandbox.failures(scratch)
    sandbox.control("POST", "/timing")
    eventually(
        lambda: (
            sandbox.client("eks").describe_cluster(name="shared")["cluster"]["status"] == "ACTIVE"
        )
    )
    eks, config = sandbox.client("eks"), {"type": "oidc", "name": "staff"}
    assert eks.list_identity_provider_configs(clusterName="shared")["identityProviderConfigs"] == [
        config
    ]
    sandbox.by_hand("Delete", "EKS::IdentityProviderConfig", Identifier="staff|shared|oidc")
    sandbox.destroy(scratch)
    resources["Profile"]["DependsOn"] = ["Provider"]
    sandbox.deploy(scratch, resources)
    model = sandbox.read("EKS::IdentityProviderConfig", "staff|shared|oidc")
    assert model["Oidc"] == provider["Properties"]["Oidc"]


def test_auto_mode_makes_nodes_and_a_load_balancer_holds_the_network(sandbox, new_cluster, name):
    before = sandbox.control("GET", "/inventory")
    cluster = new_cluster()
    resources, outputs = cluster.template
    resources["NodeRole"] = blueprints.role(
        "ec2", "AmazonEKSWorkerNodeMinimalPolicy", "AmazonEC2ContainerRegistryPullOnly"
    )
    settings = resources["Cluster"]["Properties"]
    settings["ComputeConfig"] = {
        "Enabled": True,
        "NodePools": ["general-purpose"],
        "NodeRoleArn": attribute("NodeRole.Arn"),
    }
    assert sandbox.attempt(f"{name}-cluster", resources, outputs) == "UPDATE_ROLLBACK_COMPLETE"
    assert "fully enabled or fully disabled" in sandbox.failures(f"{name}-cluster")
    settings["StorageConfig"] = {"BlockStorage": {"Enabled": True}}
    settings["KubernetesNetworkConfig"]["ElasticLoadBalancing"] = {"Enabled": True}
    sandbox.deploy(f"{name}-cluster", resources, outputs)

    def authors() -> dict[str, str]:
        found = cluster.items("/apis/apiextensions.k8s.io/v1/customresourcedefinitions")
        schemas = {item["spec"]["names"]["kind"]: item["spec"]["versions"][0] for item in found}
        return {
            kind: item["schema"]["openAPIV3Schema"]["description"] for kind, item in schemas.items()
        }

    assert authors() == dict.fromkeys(("NodeClaim", "NodeClass", "NodePool"), "EKS")
    chart = ("oci://public.ecr.aws/karpenter/karpenter", "--version=1.14.1", "--force-conflicts")
    values = "--set=replicas=0,settings.clusterName=any"
    sandbox.run("helm", cluster.kubeconfig, "install", "karpenter", *chart, values)
    assert authors()["NodePool"] == authors()["EC2NodeClass"] == "Karpenter 1.14.1"

    cluster.apply(spread("trio", 3, nodeSelector={"karpenter.sh/nodepool": "general-purpose"}))
    cluster.apply(pool("static", "eks.amazonaws.com", "NodeClass", replicas=1))
    cluster.wait_for_ready(PODS, 3)
    nodes = cluster.wait_for_ready(NODES, 4)
    assert {node["metadata"]["labels"]["eks.amazonaws.com/compute-type"] for node in nodes} == {
        "auto"
    }

    def class_problem() -> str:
        return cluster.items(CLASSES)[0]["status"]["conditions"][0]["message"]

    def allow_with_tags(*actions: str) -> None:
        resources["Role"]["Properties"]["Policies"] = [blueprints.policy(*actions)]
        sandbox.deploy(f"{name}-cluster", resources, outputs)

    allow_with_tags("ec2:CreateFleet", "ec2:CreateLaunchTemplate", "ec2:RunInstances")
    cluster.kubectl("patch", "nodeclass/default", "--type=merge", '-p{"spec":{"tags":{"a":"b"}}}')
    eventually(lambda: "ec2:CreateNetworkInterface" in class_problem())
    allow_with_tags("ec2:Create*", "ec2:RunInstances")
    eventually(lambda: not class_problem())

    for service in ("tidy", "forgotten"):
        cluster.kubectl("create", "service", "loadbalancer", service, "--tcp=80")
        cluster.kubectl(
            "wait", f"service/{service}", "--for=jsonpath={.status.loadBalancer.ingress}"
        )
    cluster.kubectl("delete", "service", "tidy")
    assert cluster.destroy() == ["DELETE_COMPLETE", "DELETE_FAILED"]

    ec2, in_vpc = sandbox.client("ec2"), [{"Name": "vpc-id", "Values": [cluster["Vpc"]]}]
    (interface,) = ec2.describe_network_interfaces(Filters=in_vpc)["NetworkInterfaces"]
    sandbox.control("DELETE", f"/load-balancers/{interface['Description'].split()[1]}")
    assert sandbox.destroy(f"{name}-network") == "DELETE_COMPLETE"
    assert sandbox.control("GET", "/inventory") == before
