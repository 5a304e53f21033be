use serde_json::Value as Json;

use super::{Cluster, eventually};
use crate::deploy::changed;
use crate::support::Run;

const KARPENTER: &str = "karpenter: {version: 1.14.1}\n";

fn pool_instances(cluster: &Cluster) -> usize {
    let instances = cluster.sandbox.get("/instances");
    let is_pooled = |instance: &&Json| instance["tags"]["karpenter.sh/nodepool"].is_string();
    instances.as_array().unwrap().iter().filter(is_pooled).count()
}

#[test]
fn a_pool_goes_with_its_nodes_and_its_class_and_then_karpenter_may() {
    let cluster = Cluster::new();
    let base = format!("{KARPENTER}resources: {{Key: {{Type: AWS::KMS::Key}}}}\n");
    let fewer = format!("{base}nodePools: {{kept: {{}}}}");
    cluster.deploy(&fewer).succeeds();
    let kept = cluster.get("nodepool/kept")["metadata"].clone();

    let template = "{efa: true, volume: {kmsKey: {eksmith.ref: resources.Key}}}";
    let pools = format!(
        "{base}nodePools: {{kept: {{}}, batch: {{minNodes: 2, launchTemplate: {template}}}}}"
    );
    let added = cluster.deploy(&pools).args(["--output", "json"]).succeeds();
    let expected = "charts/aws-efa-k8s-device-plugin created, charts/karpenter updated, \
        karpenter updated, keys created, manifests/pool-batch created, pool-batch created, \
        resources updated";
    assert_eq!(changed(&added).join(", "), expected);
    assert_eq!(pool_instances(&cluster), 2);
    eventually("both nodes offer an EFA, though no pod of theirs needs one", || {
        let nodes = cluster.list("nodes -l eksmith/efa=true");
        let has_one = |node: &&Json| node["status"]["capacity"]["vpc.amazonaws.com/efa"] == "1";
        nodes.iter().filter(has_one).count() == 2
    });
    cluster.project.eksmith(&["diff", "--fail-on", "change,drift"]).succeeds();

    cluster.deploy(&fewer).fails().says("--allow-delete");
    let removed =
        cluster.deploy(&fewer).args(["--allow-delete", "batch", "--output", "json"]).succeeds();
    let expected = "charts/aws-efa-k8s-device-plugin deleted, charts/karpenter updated, \
        keys deleted, manifests/pool-batch deleted, pool-batch deleted, prune/karpenter updated, \
        prune/resources updated";
    assert_eq!(changed(&removed).join(", "), expected);
    assert_eq!(pool_instances(&cluster), 0);
    assert!(!cluster.has("nodepool/batch") && !cluster.has("ec2nodeclass/batch"));
    assert_eq!(cluster.get("nodepool/kept")["metadata"]["generation"], kept["generation"]);

    // Without its controller, another's class could never be deleted.
    cluster.create(&copy(&cluster, "ec2nodeclass/kept").to_string());
    let agreed = ["--allow-delete", "kept,charts/karpenter-crd,resources"];
    cluster.deploy("").args(agreed).fails().says("EC2NodeClass theirs");
    cluster.run("kubectl delete ec2nodeclass/theirs");
    cluster.deploy("").args(agreed).succeeds();
    assert!(!cluster.has("deployment/karpenter -n kube-system"));
    assert!(!cluster.has("crd/nodepools.karpenter.sh"));
}

/// The same object, named `theirs` and unmarked.
fn copy(cluster: &Cluster, what: &str) -> Json {
    let mut object = cluster.get(what);
    object["metadata"] = serde_json::json!({"name": "theirs"});
    object.as_object_mut().unwrap().remove("status");
    object
}

const THEIR_WORKLOAD: &str = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: db}
spec:
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}, annotations: {karpenter.sh/do-not-disrupt: 'true'}}
    spec:
      nodeSelector: {karpenter.sh/nodepool: theirs}
      containers: [{name: main, image: db}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: db}
spec: {maxUnavailable: 0, selector: {matchLabels: {app: db}}}
---
apiVersion: v1
kind: Service
metadata: {name: db}
spec: {type: LoadBalancer, ports: [{port: 5432}]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: db}
spec: {defaultBackend: {service: {name: db, port: {number: 5432}}}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: data}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  csi: {driver: ebs.csi.aws.com, volumeHandle: vol-0123}
";

#[test]
fn destroy_takes_anyones_pools_and_load_balancers_whatever_the_budgets() {
    let cluster = Cluster::new();
    let before = cluster.sandbox.get("/inventory");
    cluster.deploy(&format!("{KARPENTER}nodePools: {{default: {{}}}}")).succeeds();
    cluster.create(&copy(&cluster, "nodepool/default").to_string());
    cluster.create(THEIR_WORKLOAD);
    eventually("their pod runs", || cluster.get("deployment/db")["status"]["readyReplicas"] == 1);
    assert_eq!(pool_instances(&cluster), 1);

    let mut destroy = cluster.project.eksmith(&["destroy", "--yes", "--timeout", "2m"]);
    let said =
        destroy.args(["--name", "inside", "--region", "us-west-2"]).succeeds().says("vol-0123");
    assert!(!format!("{said:?}").contains("to go with the cluster"), "{said:#?}");
    assert_eq!(cluster.sandbox.get("/inventory"), before);
}
