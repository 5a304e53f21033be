use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use tempfile::TempDir;

use super::*;

const THEIRS: &str = "\
# Edited by hand.
apiVersion: v1
kind: Config
clusters:
- name: other  # staging
  cluster: {server: 'https://other.example'}

# Who is who.
users:
  - name: other
    user:
      token: \"0123\"
contexts:
- context: {cluster: other, user: other}
  name: other
current-context: other
preferences: {}
";

fn entry() -> Entry {
    Entry {
        name: "demo.eksmith".into(),
        context: "demo".into(),
        server: "https://demo.example".into(),
        authority: "Q0E=".repeat(400),
        exec: json!({"command": "eksmith", "args": ["token", "--name", "no"]}),
    }
}

fn files(contents: &[&str]) -> (TempDir, Files) {
    let folder = tempfile::tempdir().unwrap();
    let paths: Vec<_> = (0..contents.len()).map(|n| folder.path().join(n.to_string())).collect();
    paths.iter().zip(contents).for_each(|(path, text)| fs::write(path, text).unwrap());
    (folder, Files(paths))
}

#[test]
fn adding_and_removing_gives_back_the_same_bytes() {
    for original in [THEIRS.to_owned(), THEIRS.replace('\n', "\r\n")] {
        let (_folder, files) = files(&[&original]);
        let path = files.add(&entry(), false).unwrap();
        let config = file::read(&path).unwrap();
        assert_eq!(find(&config, "user", "demo.eksmith").unwrap()["exec"], entry().exec);
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);

        assert_eq!(files.remove("demo.eksmith").unwrap(), Some(path.clone()));
        assert_eq!(fs::read_to_string(&path).unwrap(), original);
        assert_eq!(files.remove("demo.eksmith").unwrap(), None);
    }
}

#[test]
fn any_style_keeps_its_meaning() {
    let flow = "{clusters: [{name: other, cluster: &c {server: x}}], extra: *c, users: null}";
    for original in ["", "# nothing yet", flow, r#"{"extra": {"server": "x"}}"#] {
        let (_folder, files) = files(&[original]);
        let before = file::read(&files.0[0]).unwrap();
        let after = file::read(&files.add(&entry(), true).unwrap()).unwrap();
        assert_eq!(after["extra"], before["extra"]);
        assert_eq!(find(&after, "cluster", "other"), find(&before, "cluster", "other"));
        assert_eq!(after[CURRENT], "demo");
    }
}

#[test]
fn any_style_keeps_its_comments() {
    let whole = "# Mine.\n{\n  clusters: [\n    {name: other, cluster: {server: 'x #1'}}  # staging\n  ],\n  \
                 # Who is who.\n  users: []\n}\n";
    let lists = "# Mine.\nclusters: [\n  {name: other, cluster: {server: 'x #1'}}]  # staging\n\
                 users: []  # Who is who.\n";
    for original in [whole, lists] {
        let (_folder, files) = files(&[original]);
        let path = files.add(&entry(), true).unwrap();
        let added = fs::read_to_string(&path).unwrap();
        assert!(added.contains("# Who is who.\nusers:"), "{added}");
        files.remove("demo.eksmith").unwrap();
        for text in [added, fs::read_to_string(&path).unwrap()] {
            for once in ["# Mine.", "# staging", "# Who is who.", "#1"] {
                assert_eq!(text.matches(once).count(), 1, "{text}");
            }
            let config = splice::parse(&text).unwrap();
            assert_eq!(find(&config, "cluster", "other").unwrap()["server"], "x #1");
        }
    }
}

#[test]
fn an_entry_stays_in_its_file_and_keeps_its_namespace() {
    let mut own = splice::parse(&entry().alone().unwrap()).unwrap();
    own["contexts"][0]["context"]["namespace"] = "apps".into();
    let (_folder, files) = files(&[THEIRS, &yaml::document(&own)]);
    let moved = Entry { server: "https://new.example".into(), ..entry() };
    assert_eq!(files.add(&moved, true).unwrap(), files.0[1]);

    let second = file::read(&files.0[1]).unwrap();
    assert_eq!(find(&second, "cluster", "demo.eksmith").unwrap()["server"], "https://new.example");
    assert_eq!(find(&second, "context", "demo").unwrap()["namespace"], "apps");
    let first = || fs::read_to_string(&files.0[0]).unwrap();
    assert_eq!(first(), THEIRS.replace("current-context: other", "current-context: demo"));

    files.remove("demo.eksmith").unwrap();
    assert_eq!(splice::parse(&first()).unwrap()[CURRENT], "");
}

#[test]
fn a_link_stays_a_link_even_to_a_file_that_is_yet_to_be_made() {
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("config");
    symlink("dotfiles/kube", &link).unwrap();
    Files(vec![link.clone()]).add(&entry(), true).unwrap();
    assert!(link.is_symlink());
    assert_eq!(file::read(&folder.path().join("dotfiles/kube")).unwrap()[CURRENT], "demo");
}

#[test]
fn what_cannot_be_merged_is_refused_and_left_alone() {
    let taken = THEIRS.replace("  name: other\ncurrent", "  name: demo\ncurrent");
    for (original, complaint) in [
        ("users: [{token: hunter2}\n", "not valid YAML"),
        ("clusters: 3\n", "`clusters` is not a list"),
        ("- 1\n", "does not hold a map"),
        (&taken, "for another cluster"),
    ] {
        let (_folder, files) = files(&[original]);
        let error = format!("{:#}", files.add(&entry(), true).unwrap_err());
        assert!(error.contains(complaint) && !error.contains("hunter2"), "{error}");
        assert_eq!(fs::read_to_string(&files.0[0]).unwrap(), original);
    }
    let folder = tempfile::tempdir().unwrap();
    let error = Files(vec![folder.path().into()]).add(&entry(), true).unwrap_err();
    assert!(format!("{error:#}").contains("not a plain file"), "{error:#}");
}
