"""A group gets Ready nodes only with a CNI, and grows from nothing only by its tags."""

import json

import blueprints
from harness import eventually, ref

NODES = "/api/v1/nodes"
PODS = "/api/v1/namespaces/default/pods"
PREFIX = "k8s.io/cluster-autoscaler"


def test_with_no_cni_a_node_joins_and_is_not_ready(sandbox, cluster, scratch):
    eks, cni = sandbox.client("eks"), {"clusterName": cluster["Name"], "addonName": "vpc-cni"}
    eks.delete_addon(**cni)
    eventually(lambda: "vpc-cni" not in eks.list_addons(clusterName=cluster["Name"])["addons"])
    try:
        sandbox.deploy(scratch, blueprints.self_managed_group(cluster))
        eventually(lambda: "none is installed" in json.dumps(cluster.items(NODES)))
        assert not cluster.ready(NODES)
    finally:
        eks.create_addon(**cni)
    cluster.wait_for_ready(NODES, 1)


def test_the_autoscaler_pictures_an_empty_group_by_its_tags(sandbox, cluster, scratch):
    resources = blueprints.self_managed_group(cluster)
    resources["Role"]["Properties"]["Policies"] = [blueprints.policy("autoscaling:*")]
    # Its nodes get the label `tier` and the taint `gpu`, from user data alone.
    idle = blueprints.self_managed_group(
        cluster, user_data=blueprints.nodeadm(cluster), family="al2023"
    )
    settings = idle["Group"]["Properties"]
    settings.update(MinSize=0, DesiredCapacity=0)
    settings["LaunchTemplate"] = json.loads(
        json.dumps(settings["LaunchTemplate"]).replace('"Template', '"IdleTemplate')
    )
    resources |= {"Idle": idle["Group"], "IdleTemplate": idle["Template"]}
    group = sandbox.deploy(scratch, resources, {"Idle": ref("Idle")})["Idle"]
    scaling = sandbox.client("autoscaling")

    def tag(tags):
        owner = {"ResourceId": group, "ResourceType": "auto-scaling-group"}
        scaling.create_or_update_tags(
            Tags=[
                owner | {"Key": f"{PREFIX}/{key}", "Value": value, "PropagateAtLaunch": False}
                for key, value in tags.items()
            ]
        )

    def size_after(pod):
        """A pod that has run shows that the simulation has since looked at every pod."""
        cluster.kubectl("run", pod, "--image=registry.k8s.io/pause:3.10", "--restart=Never")
        cluster.kubectl("wait", f"pod/{pod}", "--for=jsonpath={.status.phase}=Succeeded")
        found = scaling.describe_auto_scaling_groups(AutoScalingGroupNames=[group])
        return found["AutoScalingGroups"][0]["DesiredCapacity"]

    autoscaler = blueprints.deployment("autoscaler", hostNetwork=True)
    labels = autoscaler["spec"]["template"]["metadata"]["labels"]
    labels["app.kubernetes.io/name"] = "cluster-autoscaler"
    cluster.apply(autoscaler, blueprints.deployment("web", nodeSelector={"tier": "web"}))
    cluster.wait_for_ready(PODS, 1)
    tag({"enabled": "true", cluster["Name"]: "owned"})
    assert size_after("unlabelled") == 0
    tag({"node-template/label/tier": "web", "node-template/taint/gpu": ":NoSchedule"})
    assert size_after("tainted") == 0

    tolerant = [{"key": "gpu", "operator": "Exists"}]
    cluster.apply(blueprints.deployment("job", nodeSelector={"tier": "web"}, tolerations=tolerant))
    cluster.wait_for_ready(PODS, 2)
    cluster.kubectl("delete", "deployments,pods", "--all")
