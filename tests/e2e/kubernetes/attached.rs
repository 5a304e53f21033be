//! Adds to a cluster that OpenTofu made, follows its upgrade, and leaves it as it was.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use super::{Cluster, eventually};
use crate::destroy::inventory;
use crate::support::{Run, Sandbox, Tofu};

const HEAD: &str = "name: legacy\nregion: us-west-2\ncontrolPlane: {existing: true}\nttl: 1h\n";

const EFA_GROUP: &str = "\
nodeGroups:
  efa: {type: selfManaged, instanceTypes: [c5n.18xlarge], size: 1, launchTemplate: {efa: true}}
";

const POOL: &str =
    "nodePools: {ours: {minNodes: 1}}\nserviceAccounts: {apps/reader: {identity: irsa}}\n";

const OWNERS_OBJECTS: &str = "\
{apiVersion: v1, kind: Service, metadata: {name: shop}, spec: {type: LoadBalancer, ports: [{port: 80}]}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}
";

impl Cluster {
    fn attach(&self, config: &str) -> std::process::Command {
        self.project.write("eksmith.yaml", format!("{HEAD}{config}"));
        self.project.eksmith(&["deploy", "--yes"])
    }

    fn aws(&self, call: &str, request: Json) -> Json {
        self.sandbox.post(&format!("aws/{call}"), request)
    }

    fn instances(&self) -> BTreeSet<String> {
        let all = self.sandbox.get("instances");
        let running = all.as_array().unwrap().iter().filter(|it| it["state"] == "running");
        running.map(|it| it["id"].as_str().unwrap().to_owned()).collect()
    }

    fn efa_kubelet(&self) -> String {
        self.list("nodes -l eksmith/node-group=efa")[0]["status"]["nodeInfo"]["kubeletVersion"]
            .to_string()
    }

    /// Gives the owner a Karpenter with one pool that has a node, as its own tools would.
    fn install_owners_karpenter(&self) {
        let role = |service: &str, policy: Json| {
            let trust = json!({"Effect": "Allow", "Action": ["sts:AssumeRole", "sts:TagSession"], "Principal": {"Service": service}});
            let properties = json!({
                "AssumeRolePolicyDocument": {"Version": "2012-10-17", "Statement": [trust]},
                "Policies": [{"PolicyName": "all", "PolicyDocument": {"Version": "2012-10-17", "Statement": [policy]}}],
            });
            let made = self
                .sandbox
                .post("resources", json!({"type": "AWS::IAM::Role", "properties": properties}));
            made["attributes"]["Arn"].clone()
        };
        let controller = role(
            "pods.eks.amazonaws.com",
            json!({"Effect": "Allow", "Action": "*", "Resource": "*"}),
        );
        self.aws(
            "eks/CreatePodIdentityAssociation",
            json!({"clusterName": "legacy", "namespace": "kube-system", "serviceAccount": "karpenter", "roleArn": controller}),
        );
        self.run("helm install karpenter oci://public.ecr.aws/karpenter/karpenter --version 1.14.1 -n kube-system --wait \
                  --set settings.clusterName=legacy,serviceAccount.name=karpenter,replicas=1");
        let group = self.aws(
            "eks/DescribeNodegroup",
            json!({"clusterName": "legacy", "nodegroupName": "general"}),
        );
        let (role, subnet) = (&group["nodegroup"]["nodeRole"], &group["nodegroup"]["subnets"][0]);
        let role = role.as_str().unwrap().rsplit('/').next().unwrap();
        self.create(&format!(
            "{{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {{name: theirs}}, spec: {{role: {role},
               amiSelectorTerms: [{{alias: bottlerocket@latest}}], subnetSelectorTerms: [{{id: {subnet}}}],
               securityGroupSelectorTerms: [{{tags: {{'aws:eks:cluster-name': legacy}}}}]}}}}
---
{{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {{name: theirs}}, spec: {{template: {{spec: {{
   requirements: [], nodeClassRef: {{group: karpenter.k8s.aws, kind: EC2NodeClass, name: theirs}}}}}}}}}}
---
{{apiVersion: v1, kind: Pod, metadata: {{name: job}}, spec: {{containers: [{{name: main, image: app}}],
   nodeSelector: {{karpenter.sh/nodepool: theirs}}}}}}"
        ));
        eventually("the owner's pool has a node", || {
            self.get("pod/job")["status"]["phase"] == "Running"
        });
    }
}

#[test]
fn another_tools_cluster_is_added_to_followed_and_left_as_it_was() {
    let sandbox = Sandbox::start();
    let tofu = Tofu::make(&sandbox, "legacy");
    let project = sandbox.project("name: legacy\nregion: us-west-2\nversion: '1.35'\n");
    let cluster = Cluster { project, sandbox, name: "legacy".into() };
    let Cluster { project, sandbox, .. } = &cluster;
    cluster.create(OWNERS_OBJECTS);
    cluster.install_owners_karpenter();
    eventually("the owner has a load balancer", || {
        cluster.get("service/shop")["status"]["loadBalancer"]["ingress"].is_array()
    });
    let (owners, before) = (cluster.instances(), inventory(sandbox));
    assert_eq!(owners.len(), 3);
    let assert_untouched = || {
        assert!(cluster.instances().is_superset(&owners));
        tofu.assert_plan_is_empty();
    };

    // What would collide is refused, and nothing is written.
    project
        .eksmith(&["deploy", "--yes"])
        .fails()
        .says("`controlPlane.existing: true`")
        .says("`eksmith adopt`");
    cluster.attach("addons: {coredns: {}}").fails().says("the cluster's owner runs coredns");
    cluster.attach("karpenter: {version: 1.14.1}").fails().says("owner runs Karpenter 1.14.1");
    let settings =
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: default}}";
    cluster
        .attach(&format!("manifests: {{a: {{objects: [{settings}]}}}}"))
        .fails()
        .says("which eksmith did not make");
    cluster
        .attach("serviceAccounts: {kube-system/karpenter: {create: false}}")
        .fails()
        .says("a role for kube-system/karpenter");
    assert_eq!(inventory(sandbox), before);

    cluster.attach(&format!("{EFA_GROUP}{POOL}")).succeeds();
    assert_eq!(cluster.instances().len(), 5);
    assert!(cluster.efa_kubelet().contains("v1.35"));
    assert_untouched();
    cluster.assert_settled();
    project.eksmith(&["drift"]).succeeds();
    let status = project.eksmith(&["status", "-o", "json"]).succeeds().json();
    assert_eq!(
        [&status["nodes"][0]["name"], &status["nodes"][0]["ready"]],
        [&json!("efa"), &json!(1)]
    );
    project.eksmith(&["kubeconfig"]).succeeds();

    // A second config neither prunes nor destroys the first one's part.
    project.write("second.yaml", format!("{HEAD}{EFA_GROUP}"));
    let second = |command| project.eksmith(&[command, "--yes", "-f", "second.yaml"]);
    let held = inventory(sandbox);
    second("deploy").fails().says("another config has added").says("--allow-delete other-config");
    project.eksmith(&["lock", "-f", "second.yaml"]).succeeds();
    second("destroy").fails().says("deployed from another config");
    assert_eq!(inventory(sandbox), held);

    // What eksmith has added does not count as the owner's.
    project.eksmith(&["lock", "--update"]).succeeds().says("is up to date");

    tofu.upgrade_to(sandbox, "1.36");
    eventually("the owner's upgrade ends", || {
        let live = cluster.aws("eks/DescribeCluster", json!({"name": "legacy"}))["cluster"].take();
        live["version"] == "1.36" && live["status"] == "ACTIVE"
    });
    project.eksmith(&["diff", "--fail-on", "change"]).succeeds().says("legacy now runs 1.36");
    project.eksmith(&["lock", "--update"]).succeeds().says("~ cluster version");
    project.eksmith(&["deploy", "--yes"]).succeeds();
    assert!(cluster.efa_kubelet().contains("v1.36"));

    let assert_withdrawn = || {
        assert_eq!((cluster.instances(), inventory(sandbox)), (owners.clone(), before.clone()));
        let kinds = "nodepools,ec2nodeclasses,service/shop".split(',');
        let left =
            kinds.map(|kind| project.kubectl(&["get", kind, "-o", "name"])).collect::<String>();
        assert_eq!(
            left,
            "nodepool.karpenter.sh/theirs\nec2nodeclass.karpenter.k8s.aws/theirs\nservice/shop\n"
        );
        assert!(cluster.list("secrets -n kube-system -l eksmith/inventory").is_empty());
    };
    let by_name = ["destroy", "--yes", "--name", "legacy", "--region", "us-west-2"];
    // The owner has come to use the provider that eksmith made.
    let late = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: late, annotations: \
                {eks.amazonaws.com/role-arn: 'arn:aws:iam::111122223333:role/late'}}}";
    cluster.create(late);
    let destroyed = project.eksmith(&by_name).succeeds();
    destroyed.says("what eksmith added to the cluster legacy").says("IAM OIDC provider: the Serv");
    let provider =
        json!({"TypeName": "AWS::IAM::OIDCProvider", "Identifier": status["oidc"]["providerArn"]});
    let remove_what_was_spared = || {
        let deleted = cluster.aws("cloudcontrol/DeleteResource", provider.clone());
        assert!(deleted.to_string().contains("SUCCESS"), "{deleted}");
        cluster.run("kubectl delete serviceaccount late");
    };
    remove_what_was_spared();
    assert_withdrawn();
    assert!(project.read("kubeconfig").contains("legacy.us-west-2.111122223333.eksmith"));
    project.eksmith(&by_name).succeeds().says("nothing to destroy");

    // A deploy that removes the last role by IRSA spares the provider too. Its lock is new.
    let plain = "nodeGroups: {web: {size: 1}}\nnodePools: {ours: {}}\n";
    let with_role = format!("{plain}serviceAccounts: {{apps/reader: {{identity: irsa}}}}");
    cluster.attach(&with_role).succeeds();
    cluster.create(late);
    project.write("eksmith.lock", project.read("second.lock"));
    let mut takeover = cluster.attach(plain);
    takeover
        .args(["--allow-delete", "other-config"])
        .succeeds()
        .says("keeps the cluster's IAM OIDC");
    cluster.assert_settled();
    takeover.succeeds().says("`--allow-delete other-config` names nothing in the plan");
    cluster.attach(&with_role).fails().says("lock --update controlPlane");
    remove_what_was_spared();
    let janitor = ["janitor", "--yes", "--region", "us-west-2", "--older-than", "0s"];
    project.eksmith(&janitor).args(["--status", "ABSENT"]).succeeds().says("No cluster is due");
    project.eksmith(&janitor).succeeds().says("destroyed");
    assert_withdrawn();
    assert_untouched();

    // A cluster that is absent, or that takes no access entries, is refused with the step to take.
    project.write("other.yaml", HEAD.replace("legacy", "old"));
    project.eksmith(&["lock", "-f", "other.yaml"]).fails().says("this account has no cluster old");
    let like = cluster.aws("eks/DescribeCluster", json!({"name": "legacy"}))["cluster"].take();
    let network = json!({"subnetIds": like["resourcesVpcConfig"]["subnetIds"]});
    cluster.aws(
        "eks/CreateCluster",
        json!({"name": "old", "roleArn": like["roleArn"], "resourcesVpcConfig": network}),
    );
    project.eksmith(&["lock", "-f", "other.yaml"]).fails().says("API_AND_CONFIG_MAP");
}
