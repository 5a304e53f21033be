//! Whatever is written in a free-text field arrives intact, or is refused.

use eksmith_constructs::assembly::{Action, Assembly, TemplateFormat};
use eksmith_constructs::config;
use eksmith_constructs::lock::Lock;
use mail_parser::MessageParser;
use serde_json::Value as Json;

use crate::support::{Made, fill};
use crate::synthesize;

const TEXTS: [&str; 14] = [
    "plain",
    "0775",
    r#"a "b" 'c' \d\"#,
    "'''\"\"\"",
    "one\n\ntwo\n",
    " \ttab\r",
    "${x} ${!y} ${AWS::Region} $(id) `id`",
    "${cluster.ClusterEndpoint}",
    "{{resolve:ssm:secret}}",
    "café 🚀 \u{2028}\u{85}",
    "a: b #c",
    "--BOUNDARY--",
    "</powershell>",
    "[settings]\n---",
];

/// The strings that whatever reads a part of the output would see.
type Reader = fn(&Made) -> Vec<String>;

/// Configs with `TEXT` in one field each. Group and pool are called `a`.
const FIELDS: [(&str, Reader); 17] = [
    ("tags: {t: TEXT}", templates),
    ("nodeGroups: {a: {tags: {t: TEXT}}}", templates),
    (
        "nodeGroups: {a: {role: {statements: [{Effect: Allow, Action: 's3:*', Resource: '*', Condition: {StringEquals: {a: TEXT}}}]}}}",
        templates,
    ),
    ("access: [{principal: 'arn:aws:iam::111122223333:role/a', groups: [TEXT]}]", templates),
    ("identityProviders: {a: {issuerUrl: 'https://a.example.com', clientId: TEXT}}", templates),
    (
        "resources: {A: {Type: AWS::SSM::Parameter, Properties: {Type: String, Value: TEXT}}}",
        templates,
    ),
    ("addons: {coredns: {configuration: {a: TEXT, b: {eksmith.ref: cluster.arn}}}}", addon),
    ("nodeGroups: {a: {type: selfManaged, labels: {a: TEXT}}}", bottlerocket),
    ("nodeGroups: {a: {launchTemplate: {bottlerocket: {motd: TEXT}}}}", bottlerocket),
    ("nodeGroups: {a: {launchTemplate: {image: {family: al2023}, scripts: [TEXT]}}}", mime),
    (
        "nodeGroups: {a: {launchTemplate: {image: {family: al2023}, kubelet: {providerID: TEXT}}}}",
        nodeadm,
    ),
    (
        "nodeGroups: {a: {launchTemplate: {image: {family: custom, id: ami-00000001}, userData: TEXT}}}",
        templates,
    ),
    ("karpenter: {version: 1.14.1}\nnodePools: {a: {annotations: {a: TEXT}}}", objects),
    (
        "karpenter: {version: 1.14.1}\nnodePools: {a: {launchTemplate: {bottlerocket: {motd: TEXT}}}}",
        class,
    ),
    ("serviceAccounts: {a/a: {identity: irsa, annotations: {a: TEXT}}}", objects),
    (
        "manifests: {a: {objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: TEXT}}]}}",
        objects,
    ),
    ("charts: {a: {chart: 'oci://example.com/a', values: {a: TEXT}}}", |made| {
        strings(made.values("a"))
    }),
];

#[test]
fn it_arrives_intact_or_is_refused() {
    let boundary = made(FIELDS[9].0, "true").unwrap().user_data("a");
    let boundary = boundary.split('"').nth(1).unwrap();
    for (field, read) in FIELDS {
        for text in TEXTS.map(|text| text.replace("BOUNDARY", boundary)) {
            // A raw resource is CloudFormation, where a dynamic reference is meant as one.
            if field.starts_with("resources:") && text.contains("{{resolve:") {
                continue;
            }
            let Some(made) = made(field, &text) else {
                assert_ne!(text, "plain", "{field} is refused whatever it holds");
                continue;
            };
            let seen = read(&made);
            // A script gains a first line and a last line break.
            let is_it =
                |it: &String| *it == text || field.contains("scripts") && it.contains(&text);
            assert!(seen.iter().any(is_it), "{field} with {text:?} gives {seen:#?}");
            let resolved = templates(&made).into_iter().find(|it| it.contains("{{resolve:"));
            assert_eq!(resolved, None, "CloudFormation would resolve it in {field}");
        }
    }
}

/// The assembly as it is read back from its files.
fn made(field: &str, text: &str) -> Option<Made> {
    let groups = if field.starts_with("nodeGroups") { "" } else { "nodeGroups: {system: {}}\n" };
    let config = format!("name: demo\nregion: us-west-2\nversion: '1.36'\n{groups}{field}");
    let config = config::documents(config.as_bytes()).unwrap().remove(0).to_string();
    let config = config.replace("\"TEXT\"", &Json::from(text).to_string());
    let mut lock = Lock::default();
    let assembly = synthesize(&serde_json::from_str(&config).unwrap(), &mut lock).ok()?;
    Some(Made {
        assembly: Assembly::from_files(&assembly.files(TemplateFormat::Yaml)).unwrap(),
        lock,
    })
}

fn strings(data: &Json) -> Vec<String> {
    match data {
        Json::String(text) => vec![text.clone()],
        Json::Object(keys) if keys.contains_key("Fn::Sub") => vec![fill(data)],
        Json::Object(keys) => keys.values().flat_map(strings).collect(),
        Json::Array(items) => items.iter().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

fn templates(made: &Made) -> Vec<String> {
    let of_step = |action: &Action| match action {
        Action::Stack(stack) => strings(&stack.template["Resources"]),
        _ => Vec::new(),
    };
    made.assembly.steps.values().flat_map(|step| of_step(&step.action)).collect()
}

fn objects(made: &Made) -> Vec<String> {
    let of_step = |action: &Action| match action {
        Action::Manifests(manifests) => manifests.objects.iter().flat_map(strings).collect(),
        _ => Vec::new(),
    };
    made.assembly.steps.values().flat_map(|step| of_step(&step.action)).collect()
}

fn addon(made: &Made) -> Vec<String> {
    let values = fill(&made.properties("addon-coredns", "Addon")["ConfigurationValues"]);
    strings(&serde_json::from_str(&values).unwrap())
}

fn bottlerocket(made: &Made) -> Vec<String> {
    strings(&toml::from_str(&made.user_data("a")).unwrap())
}

fn class(made: &Made) -> Vec<String> {
    let user_data = made.object("pool-a", "EC2NodeClass")["spec"]["userData"].as_str().unwrap();
    strings(&toml::from_str(user_data).unwrap())
}

fn mime(made: &Made) -> Vec<String> {
    let user_data = made.user_data("a");
    let message = MessageParser::default().parse(&user_data).unwrap();
    let parts = message.parts[1..].iter();
    parts.map(|part| String::from_utf8(part.contents().to_vec()).unwrap()).collect()
}

fn nodeadm(made: &Made) -> Vec<String> {
    let configs = mime(made).into_iter().filter(|part| part.contains("NodeConfig"));
    configs.flat_map(|part| strings(&serde_saphyr::from_str(&part).unwrap())).collect()
}
