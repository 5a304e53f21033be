//! The page that lists every rule.

use super::TOPICS;

const INTRO: &str = "\
# Rules

`eksmith check` reports every problem that can be known offline, and `eksmith explain RULE` prints
one rule's entry from this page. An error is something that cannot work; a warning is something
that is probably not meant. A rule that needs a fact stays silent until [the lock](lock.md) has it.

`allow` silences a rule, everywhere or at one path and inside it, so that a rule which AWS has
outgrown blocks nobody. It cannot silence an error after which there would be no sound output.

```yaml
allow:
  - version-extended
  - {rule: one-zone, path: nodeGroups.gpu}
```

The examples leave out `name: demo`, `region: us-west-2` and `version: \"1.36\"`.
";

/// The rule reference, in Markdown.
pub fn reference() -> String {
    let mut page = format!("{INTRO}\n| Topic | Rules |\n|---|---|\n");
    for topic in TOPICS {
        let links: Vec<_> =
            topic.rules.iter().map(|rule| format!("[{0}](#{0})", rule.name)).collect();
        page += &format!("| {} | {} |\n", topic.title, links.join(", "));
    }
    for topic in TOPICS {
        page += &format!("\n## {}\n", topic.title);
        for rule in topic.rules {
            page += &format!("\n### {}\n\n{}", rule.name, rule.explanation());
        }
    }
    page
}
