//! Configs as people save and type them. Each gives the clean file's result, or names its cause.

use std::collections::BTreeMap;

use eksmith_constructs::assembly::{Action, Assembly};
use eksmith_constructs::lock::Lock;
use eksmith_constructs::{Synthesis, config};
use serde_json::{Value as Json, json};

use crate::support::{example, examples};

const HEAD: &str = "name: demo\nregion: us-west-2\nversion: \"1.36\"\n";

fn synthesize(config: impl AsRef<[u8]>) -> Synthesis {
    config::synthesize(config.as_ref(), "eksmith.yaml", &Lock::default(), &BTreeMap::new())
}

#[track_caller]
fn assembly(config: impl AsRef<[u8]>) -> Assembly {
    let Synthesis { assembly, diagnostics, .. } = synthesize(config);
    assembly.unwrap_or_else(|| panic!("{diagnostics:#?}"))
}

/// Asserts that two endings of a config mean the same.
#[track_caller]
fn assert_same(typed: &str, clean: &str) {
    assert!(assembly(format!("{HEAD}{typed}")) == assembly(format!("{HEAD}{clean}")), "{typed}");
}

/// The errors of a config that must be refused, one a line.
#[track_caller]
fn errors(config: impl AsRef<[u8]>) -> String {
    let Synthesis { assembly, diagnostics, .. } = synthesize(config);
    assert!(assembly.is_none());
    let describe = |d: &eksmith::Diagnostic| {
        let (line, column) = (d.line.unwrap(), d.column.unwrap());
        format!("{line}:{column} {} [{}] {} => {}\n", d.rule, d.path, d.message, d.help)
    };
    diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).map(describe).collect()
}

#[test]
fn every_example_reads_the_same_however_it_was_saved() {
    for name in examples() {
        let text = example(&name);
        let utf16 =
            |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect();
        let json = config::documents(text.as_bytes()).unwrap().remove(0);
        let forms: [(&str, Vec<u8>); 11] = [
            ("BOM", format!("\u{FEFF}{text}").into()),
            ("CRLF", text.replace('\n', "\r\n").into()),
            ("CR", text.replace('\n', "\r").into()),
            ("UTF-16LE", utf16(&format!("\u{FEFF}{text}"), u16::to_le_bytes)),
            ("UTF-16BE", utf16(&format!("\u{FEFF}{text}"), u16::to_be_bytes)),
            ("document markers", format!("---\n{text}---\n").into()),
            ("no last newline", text.trim_end().into()),
            ("trailing blanks", text.replace('\n', " \t\n").into()),
            ("unquoted version", text.replace("\"1.36\"", "1.36").into()),
            ("JSON", json.to_string().into()),
            ("JSON with tabs", format!("{json:#}").replace("  ", "\t").into()),
        ];
        let clean = assembly(&text);
        for (form, bytes) in forms {
            assert!(assembly(bytes) == clean, "{name} as {form}");
        }
    }
}

#[test]
fn anchors_and_merge_keys_are_expanded() {
    assert_same(
        "nodeGroups:
          a: &a {size: 3, labels: &labels {x: y}}
          b: &b {size: 4, capacity: spot, labels: *labels}
          c: {size: 5, <<: *a}
          d: {<<: [*a, *b]}",
        "nodeGroups:
          a: {size: 3, labels: {x: y}}
          b: {size: 4, capacity: spot, labels: {x: y}}
          c: {size: 5, labels: {x: y}}
          d: {size: 3, capacity: spot, labels: {x: y}}",
    );
}

#[test]
fn an_empty_section_is_its_default() {
    assert_same(
        "tags:\nnetwork:\ncontrolPlane: null\naccess:\naddons: ~\ncharts: []\nttl:\n\
         nodeGroups:\n  a:\n  b:\n    labels:\n    taints:\n    launchTemplate:\n",
        "nodeGroups: {a: {}, b: {}}",
    );
}

#[test]
fn text_stays_as_typed() {
    assert_same(
        "account: 012345678901\nnodeGroups: {a: {labels: {a: 1.30, b: no, c: true, d: 007, 1: 0x10}}}",
        r#"account: "012345678901"
nodeGroups: {a: {labels: {a: "1.30", b: "no", c: "true", d: "007", "1": "0x10"}}}"#,
    );
    let version = synthesize("name: demo\nregion: us-west-2\nversion: 1.40").cluster.version;
    assert_eq!(version, "1.40");
}

#[test]
fn words_and_sizes_may_be_spelt_in_other_ways() {
    assert_same(
        "network: {nat: per-zone}\ncontrolPlane: {secretsEncryption: yes, creatorAdmin: 'True'}\n\
         nodeGroups: {a: {type: SelfManaged, capacity: SPOT, launchTemplate: {volume: {size: 200Gi}}}}",
        "network: {nat: perZone}\ncontrolPlane: {secretsEncryption: true}\n\
         nodeGroups: {a: {type: selfManaged, capacity: spot, launchTemplate: {volume: {size: 200}}}}",
    );
}

#[test]
fn free_form_data_loses_no_digits() {
    let values = |config: String| -> Json {
        let Action::Chart(chart) = &assembly(config).steps["charts/app"].action else { panic!() };
        chart.values.clone()
    };
    let yaml = format!(
        "{HEAD}nodeGroups: {{a: }}\ncharts:\n  app:\n    chart: oci://example.com/app\n    values: \
         {{mode: 0644, id: 012345678901, tag: 1.30, ratio: !!float 1.30, flag: no, word: 'no'}}"
    );
    assert_eq!(
        values(yaml),
        json!({"mode": 420, "id": "012345678901", "tag": "1.30", "ratio": 1.3, "flag": false, "word": "no"})
    );
    let json = r#"{"name": "demo", "region": "us-west-2", "version": 1.36, "nodeGroups": {"a": {}},
        "charts": {"app": {"chart": "oci://example.com/app", "values": {"ratio": 1.50}}}}"#;
    assert_eq!(values(json.to_owned()), json!({"ratio": 1.5}));
}

#[test]
fn broken_files_name_their_cause() {
    let after_head = |text: &str| format!("{HEAD}{text}").into_bytes();
    let cases: Vec<(&str, Vec<u8>)> = vec![
        ("empty", b"# nothing\n".to_vec()),
        ("not a map", b"hello".to_vec()),
        ("nothing required", b"tags: {}".to_vec()),
        ("tabs", after_head("nodeGroups:\n\tworkers: {}\n")),
        ("no-break spaces", after_head("nodeGroups:\n\u{A0}\u{A0}workers: {}\n")),
        ("no-break space after a key", HEAD.replace("region: ", "region:\u{A0}").into()),
        ("Markdown fence", format!("```yaml\n{HEAD}```\n").into()),
        ("fence above comments", format!("```yaml\n# One.\n# Two.\n{HEAD}```\n").into()),
        ("bare keys", after_head("tags: {team:a, owners: b, c}\n")),
        ("Latin-1", [HEAD.as_bytes(), b"tags: {team: caf\xE9}"].concat()),
        ("binary", b"PK\x03\x04\x00\x00".to_vec()),
        ("two documents", after_head("---\nname: other\n")),
        ("conflict", after_head("<<<<<<< HEAD\nttl: 1h\n=======\nttl: 2h\n>>>>>>> main\n")),
        ("duplicate", after_head("nodeGroups:\n  a: {}\n  a: {size: 3}\n")),
        ("unclosed quote", after_head("ttl: \"1h\ntags: {}\n")),
        ("unclosed bracket", after_head("network: {zones: [a, b\nttl: 1h\n")),
        ("misaligned", after_head("network:\n    nat: none\n  zones: 2\n")),
        ("no space", after_head("network:\n  nat:none\n")),
        ("unknown alias", after_head("tags: *common\n")),
        ("alias of itself", after_head("tags: &a {x: *a}\n")),
        ("merge of text", after_head("tags: {<<: text}\n")),
        ("unfilled template", after_head("ttl: {{ ttl }}\n")),
        (
            "short intrinsic",
            after_head(
                "resources:\n  Q:\n    Type: AWS::SQS::Queue\n    Properties: {QueueName: !Ref Name}\n",
            ),
        ),
        ("groups as a list", after_head("nodeGroups:\n  - name: workers\n")),
        ("one for a list", after_head("nodeGroups: {a: {instanceTypes: m6i.large}}\n")),
        ("null text", after_head("tags: {team: null}\n")),
        (
            "bad numbers",
            after_head("nodeGroups: {a: {size: -1}, b: {size: {min: 1.5, max: 99999999999}}}\n"),
        ),
        ("misplaced key", after_head("nodeGroups: {a: {efa: true}}\n")),
        ("empty autoMode", after_head("autoMode:\n")),
        (
            "eksctl",
            b"apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: a}\n".to_vec(),
        ),
        ("a manifest", b"apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a}\n".to_vec()),
    ];
    let report: String =
        cases.iter().map(|(name, text)| format!("# {name}\n{}", errors(text))).collect();
    insta::assert_snapshot!(report);
}

#[test]
fn every_error_comes_at_once_and_none_follows_from_another() {
    insta::assert_snapshot!(errors(
        "nmae: demo
region: us-west-2
version: [1.36]
network: {nat: twice}
nodeGroups:
  a:
    instanceType: [m6i.large]
    taints: [{key: a}, 7, {key: b, efect: NoSchedule}]
  b: &b {wait: perhaps}
  c: *b
"
    ));
}

#[test]
fn a_typo_hides_no_problem_elsewhere_and_invents_none() {
    let paths = |text: &str| -> Vec<String> {
        synthesize(text).diagnostics.iter().map(|found| found.path.to_string()).collect()
    };
    let config = format!(
        "{HEAD}network: {{cidr: 10.0.0/16}}\n\
         nodeGroups: {{gpu: {{instanceType: [p5.48xlarge], launchTemplate: {{efa: true}}}}}}"
    );
    assert_eq!(paths(&config), ["network.cidr", "nodeGroups.gpu.instanceType"]);
}

#[test]
fn input_past_a_limit_is_refused() {
    let mut bomb = format!("{HEAD}l0: &l0 [a, a, a, a, a, a, a, a, a]\n");
    for level in 1..12 {
        bomb += &format!("l{level}: &l{level} [{}]\n", format!("*l{},", level - 1).repeat(9));
    }
    let deep_by_alias = format!("{HEAD}a: &a {0}{1}\nb: {0}*a{1}", "[".repeat(60), "]".repeat(60));
    let cases = [
        (bomb, "aliases expand to more than 500000 values"),
        (format!("{HEAD}a: {}", "[".repeat(100_000)), "nested more than 100 deep"),
        (format!("{HEAD}a:\n{}", "- ".repeat(100_000)), "nested more than 100 deep"),
        (deep_by_alias, "nested more than 100 deep"),
        ("#".repeat(config::MAX_BYTES + 1), "larger than 32 MiB"),
        (
            (0..500).fold(HEAD.to_owned(), |text, n| text + &format!("k{n}: 1\n")),
            "after 100 errors",
        ),
    ];
    for (config, cause) in cases {
        let errors = errors(config);
        assert!(errors.contains("input-limit") && errors.contains(cause), "{errors}");
    }
}

#[test]
fn a_thousand_groups_from_one_anchor_are_within_the_limits() {
    let labels: String = (0..100).map(|n| format!("label{n}: value, ")).collect();
    let first = format!("{HEAD}nodeGroups:\n  first: &group {{labels: {{{labels}}}}}\n");
    let text =
        (0..1000).fold(first, |text, n| text + &format!("  g{n}: {{<<: *group, size: 1}}\n"));
    let root = config::parse(text.as_bytes()).unwrap();
    assert_eq!(root.to_json()["nodeGroups"]["g999"]["labels"]["label99"], "value");
}

#[test]
fn a_path_leads_to_its_key_or_its_nearest_ancestor() {
    let root = config::parse(b"a:\n  'x.y/\"z]': [1, {b: 2}]\n").unwrap();
    let line_and_column =
        |path: eksmith::Path| (root.locate(&path).line, root.locate(&path).column);
    let list = eksmith::Path::root().key("a").key("x.y/\"z]");
    assert_eq!(line_and_column(list.index(1).key("b")), (2, 19));
    assert_eq!(line_and_column(list.index(7).key("b")), (2, 3));
    assert_eq!(line_and_column("absent".into()), (1, 1));
}
