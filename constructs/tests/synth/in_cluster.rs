use std::collections::BTreeMap;

use eksmith_constructs::assembly::{Action, ChartSource};
use eksmith_constructs::lock::Lock;
use serde_json::json;

use crate::support::{Made, cluster, synth};

const NODES: &str = "nodeGroups: {web: {}}\n";

fn with_files(yaml: &str, files: &[(&str, &str)]) -> Made {
    let files: BTreeMap<String, Vec<u8>> =
        files.iter().map(|(path, text)| (path.to_string(), text.as_bytes().to_vec())).collect();
    cluster(&format!("{NODES}{yaml}")).synth_with(&Lock::default(), &files).into()
}

#[test]
fn a_plugin_comes_only_where_the_image_lacks_it() {
    let gpu = |family: &str| {
        let group = format!(
            "{{instanceTypes: [g6.xlarge], taints: [{{key: gpu, effect: NoSchedule}}], launchTemplate: {{image: {{family: {family}}}}}}}"
        );
        synth(&format!("nodeGroups: {{web: {{}}, gpu: {group}}}"))
    };
    assert!(!gpu("bottlerocket").has("charts/nvidia-device-plugin"));
    assert_eq!(gpu("al2023").values("nvidia-device-plugin")["tolerations"][0]["key"], "gpu");

    let trainium = "nodeGroups: {a: {instanceTypes: [trn1.32xlarge], launchTemplate: {efa: true}}}";
    assert!(
        synth(trainium).has("charts/neuron-device-plugin")
            && synth(trainium).has("charts/aws-efa-k8s-device-plugin")
    );
    assert!(
        !synth(&format!("{trainium}\ndevicePlugins: {{efa: false}}"))
            .has("charts/aws-efa-k8s-device-plugin")
    );
}

#[test]
fn namespaces_and_crds_come_first_whatever_the_files_say() {
    let made = with_files(
        "manifests: {app: {files: [./k8s]}}",
        &[
            (
                "k8s/a.yaml",
                "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: app}}\n---\n",
            ),
            (
                "k8s/b.yaml",
                "{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: Namespace, metadata: {name: app}}]}",
            ),
            ("k8s/notes.txt", "not a manifest"),
        ],
    );
    let Action::Manifests(manifests) = made.action("manifests/app") else { panic!() };
    assert_eq!(
        manifests.objects.iter().map(|object| &object["kind"]).collect::<Vec<_>>(),
        ["Namespace", "ConfigMap"]
    );
}

#[test]
fn a_chart_folder_travels_with_the_assembly_and_values_merge_deeply() {
    let chart = |content| {
        let files = [("web/Chart.yaml", content), ("base.yaml", "{image: {name: web, tag: old}}")];
        with_files(
            "charts: {web: {chart: ./web, valuesFiles: [base.yaml], values: {image: {tag: new}}}}",
            &files,
        )
    };
    let digest = |made: &Made| match made.action("charts/web") {
        Action::Chart(release) => match &release.source {
            ChartSource::Folder { digest, .. } => digest.clone(),
            other => panic!("{other:?}"),
        },
        other => panic!("{other:?}"),
    };
    assert_eq!(*chart("name: web").values("web"), json!({"image": {"name": "web", "tag": "new"}}));
    assert_ne!(digest(&chart("name: web")), digest(&chart("name: other")));
}

#[test]
fn needs_take_paths_and_bare_names_and_the_platform_comes_first() {
    let object = |name: &str| {
        format!("objects: [{{apiVersion: v1, kind: Namespace, metadata: {{name: {name}}}}}]")
    };
    let made = synth(&format!(
        "{NODES}serviceAccounts: {{apps/reader: {{}}}}\ncharts: {{certs: {{chart: \"oci://example.com/certs\", version: 1.0.0}}}}\n\
         manifests: {{a: {{needs: [charts.certs], {}}}, b: {{needs: [a], {}}}}}",
        object("a"),
        object("b"),
    ));
    assert!(
        made.orders("charts/certs", "manifests/a") && made.orders("manifests/a", "manifests/b")
    );
    assert!(
        made.orders("addon-coredns", "charts/certs")
            && made.orders("manifests/account-apps.reader", "charts/certs")
    );
}

#[test]
fn another_cni_does_not_wait_for_the_nodes_that_wait_for_it() {
    let made = synth(&format!(
        "{NODES}addons: {{vpc-cni: false}}\ncharts: {{cilium: {{chart: \"oci://example.com/cilium\", version: 1.0.0}}}}"
    ));
    assert!(!made.orders("nodes-web", "charts/cilium"));
}

#[test]
fn a_chart_waits_for_service_accounts_even_where_it_cannot_wait_for_nodes() {
    let rest = "addons: {vpc-cni: false}\nserviceAccounts: {web/app: {}}
charts: {cni: {chart: 'oci://example.com/cni'}}";
    let made = synth(&format!("{NODES}{rest}"));
    assert!(
        made.orders("account-web.app", "charts/cni") && !made.orders("nodes-web", "charts/cni")
    );
}
