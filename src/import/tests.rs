//! Changes each value of some eksctl files in turn. It must change the config, and where the guide
//! says that it does.

use std::collections::BTreeSet;
use std::{fs, io};

use eksmith_constructs::config;
use serde_json::Value as Json;

use super::Surroundings;

const GROUPS: [&str; 2] = ["nodeGroups.", "managedNodeGroups."];
/// Words that a file can neither leave out nor misspell, each with another that may stand there.
const OTHER_WORDS: [(&str, &str); 5] = [
    ("ARGOCD", "KRO"),
    ("ADMIN", "VIEWER"),
    ("VIEWER", "EDITOR"),
    ("SSO_USER", "SSO_GROUP"),
    ("SSO_GROUP", "SSO_USER"),
];

struct OneKey;

impl Surroundings for OneKey {
    fn variable(&self, _: &str) -> Option<String> {
        None
    }

    fn read(&self, path: &str) -> io::Result<String> {
        Ok(format!("ssh-ed25519 AAAA {path}"))
    }
}

fn read(path: &str) -> String {
    fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn parse(text: &str) -> Json {
    config::parse(text.as_bytes()).unwrap().to_json()
}

fn import(file: &Json) -> Option<Json> {
    let imported = super::eksctl(file.to_string().as_bytes(), None, &OneKey).ok()?;
    Some(parse(&imported.config))
}

/// Each scalar's JSON pointer, and its keys with a dot after each.
fn leaves(value: &Json, pointer: &str, keys: &str) -> Vec<(String, String)> {
    match value {
        Json::Object(map) => map
            .iter()
            .flat_map(|(key, inner)| {
                leaves(inner, &format!("{pointer}/{key}"), &format!("{keys}{key}."))
            })
            .collect(),
        Json::Array(items) => (0..)
            .zip(items)
            .flat_map(|(index, item)| leaves(item, &format!("{pointer}/{index}"), keys))
            .collect(),
        _ => vec![(pointer.to_owned(), keys.to_owned())],
    }
}

/// The configs for a file without the value at `pointer`, and with another one there.
fn altered(file: &Json, pointer: &str) -> Vec<Json> {
    let other = match file.pointer(pointer).unwrap() {
        Json::String(text) => match OTHER_WORDS.iter().find(|(word, _)| word == text) {
            Some((_, other)) => (*other).into(),
            None => format!("{text}0").into(),
        },
        Json::Number(number) => number.as_u64().map_or(Json::Null, |whole| (whole + 1).into()),
        _ => Json::Null,
    };
    let with = |value| {
        let mut file = file.clone();
        *file.pointer_mut(pointer).unwrap() = value;
        import(&file)
    };
    [Json::Null, other].into_iter().filter_map(with).collect()
}

/// Each pair of an eksctl field and a setting that stand in one row of a table in the guide.
fn table<'a>(guide: &'a str, heading: &str) -> Vec<(&'a str, &'a str)> {
    let section = guide.split("\n## ").find(|section| section.starts_with(heading)).unwrap();
    let names = |cell: &'a str| cell.split('`').skip(1).step_by(2);
    let rows = section.lines().filter_map(|line| line.strip_prefix("| ")?.split_once(" | "));
    rows.flat_map(|(left, right)| {
        names(left).flat_map(move |field| names(right).map(move |to| (field, to)))
    })
    .collect()
}

#[test]
fn every_value_reaches_the_setting_that_the_guide_names() {
    let guide = read("docs/eksctl.md");
    let (of_cluster, of_group) = (table(&guide, "The cluster"), table(&guide, "A node group"));
    let mut shown = BTreeSet::new();
    for name in ["groups", "services", "private-auto", "hybrid", "outpost"] {
        let file = parse(&read(&format!("tests/cli/eksctl/{name}.yaml")));
        let config = import(&file).unwrap();
        for (pointer, keys) in leaves(&file, "", "").into_iter().skip(["apiVersion", "kind"].len())
        {
            let in_group = GROUPS.iter().find_map(|list| keys.strip_prefix(list));
            let (rows, keys, base) = match in_group.filter(|rest| *rest != "name.") {
                Some(rest) => {
                    let group = pointer.split('/').take(3).collect::<Vec<_>>().join("/");
                    let name = file.pointer(&group).unwrap()["name"].as_str().unwrap();
                    (&of_group, rest, format!("/nodeGroups/{name}"))
                }
                None => (&of_cluster, keys.as_str(), String::new()),
            };
            let others = altered(&file, &pointer);
            let holds = |(field, setting): &&(&str, &str)| {
                let at = format!("{base}/{}", setting.replace('.', "/"));
                let matters = others.iter().any(|other| other.pointer(&at) != config.pointer(&at));
                keys.starts_with(&format!("{field}.")) && matters
            };
            let held: Vec<(&str, &str)> = rows.iter().filter(holds).copied().collect();
            assert!(!held.is_empty(), "{name}{pointer} changes no setting that its row names");
            shown.extend(held.iter().flat_map(|(field, to)| [("field", *field), ("setting", *to)]));
        }
    }
    for (field, setting) in of_cluster.iter().chain(&of_group) {
        assert!(shown.contains(&("field", field)), "no file shows where {field} goes");
        assert!(shown.contains(&("setting", setting)), "nothing goes to {setting}");
    }
}
