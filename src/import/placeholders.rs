//! `${NAME}`, `${NAME:-default}` and `$NAME`, which people fill in with `envsubst` or a shell.

use std::collections::BTreeMap;
use std::ops::Range;

use eksmith_constructs::Path;
use eksmith_constructs::config::{self, Node, Position, Style, Value};

use super::{Note, Surroundings};

/// Fields whose variables belong to the node's shell.
const SCRIPTS: [&str; 2] = ["preBootstrapCommands", "overrideBootstrapCommand"];

const FILLED: &str = "filled in from the environment";

/// Private-use characters that stand in for a placeholder's braces while YAML is parsed.
const MASKS: [&str; 2] = ["\u{F8F0}", "\u{F8F1}"];

struct Placeholder<'a> {
    span: Range<usize>,
    name: &'a str,
    default: Option<&'a str>,
}

fn find(text: &str) -> impl Iterator<Item = Placeholder<'_>> {
    let mut covered = 0;
    let all = text.match_indices('$').filter_map(|(start, _)| starting_at(text, start));
    all.filter(move |found| {
        let is_outer = found.span.start >= covered;
        covered = covered.max(found.span.end);
        is_outer
    })
}

fn starting_at(text: &str, start: usize) -> Option<Placeholder<'_>> {
    let after = &text[start + 1..];
    let inner = after.strip_prefix('{').unwrap_or(after);
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let (name, rest) = inner.split_at(inner.find(|c| !is_in_name(c)).unwrap_or(inner.len()));
    if !name.starts_with(|c: char| !c.is_ascii_digit()) {
        return None;
    }
    let (default, rest) = if !after.starts_with('{') {
        // Without braces only capitals count, so that `$Latest` or a password stays text.
        (None, Some(rest).filter(|_| !name.contains(char::is_lowercase))?)
    } else if let Some(default) = rest.strip_prefix(':').unwrap_or(rest).strip_prefix(['-', '=']) {
        let (default, rest) = default.split_at(default.find(['}', '\n', '$'])?);
        (Some(default), rest.strip_prefix('}')?)
    } else {
        (None, rest.strip_prefix('}')?)
    };
    Some(Placeholder { span: start..text.len() - rest.len(), name, default })
}

fn replace(text: &str, mut with: impl FnMut(&Placeholder<'_>, &str) -> String) -> String {
    let (mut done, mut end) = (String::new(), 0);
    for found in find(text) {
        done += &text[end..found.span.start];
        done += &with(&found, &text[found.span.clone()]);
        end = found.span.end;
    }
    done + &text[end..]
}

/// Whether `text` still holds one.
pub fn is_in(text: &str) -> bool {
    find(text).next().is_some()
}

/// The documents of a file in which placeholders may stand where YAML allows no brace, as in
/// `[${ZONE}]`.
pub fn parse(bytes: &[u8]) -> Result<Vec<Node>, Note> {
    let masked = |problem| {
        let text = config::decode(bytes)?;
        if MASKS.iter().any(|mask| text.contains(mask)) {
            return Err(problem);
        }
        let text = replace(&text, |_, whole| whole.replace('{', MASKS[0]).replace('}', MASKS[1]));
        let mut documents = config::parse_all(text.as_bytes())?;
        documents.iter_mut().for_each(unmask);
        Ok(documents)
    };
    config::parse_all(bytes).or_else(masked).map_err(|problem| {
        let text = format!("{}; {}", problem.message, problem.help);
        Note::new(problem.line.unwrap_or(1), Path::root(), text)
    })
}

fn unmask(node: &mut Node) {
    let restore = |text: &mut String| *text = text.replace(MASKS[0], "{").replace(MASKS[1], "}");
    match &mut node.value {
        Value::Scalar(scalar) => restore(&mut scalar.text),
        Value::List(items) => items.iter_mut().for_each(unmask),
        Value::Map(entries) => entries.iter_mut().for_each(|entry| {
            restore(&mut entry.key);
            unmask(&mut entry.node);
        }),
        Value::Empty | Value::Null => {}
    }
}

/// Fills in the variables that are set, and says what became of each.
pub fn fill(root: &mut Node, surroundings: &dyn Surroundings) -> Vec<Note> {
    let mut filler = Filler { surroundings, outcomes: BTreeMap::new() };
    filler.node(root);
    let (filled, others): (Vec<_>, Vec<_>) =
        filler.outcomes.into_iter().partition(|((_, outcome), _)| *outcome == FILLED);
    let names = Vec::from_iter(filled.iter().map(|((name, _), _)| format!("${{{name}}}")));
    let all_filled = filled
        .iter()
        .map(|(_, line)| *line)
        .min()
        .map(|line| Note::new(line, Path::root(), format!("{FILLED}: {}", names.join(", "))));
    let note =
        |((name, outcome), line)| Note::new(line, Path::root(), format!("${{{name}}} {outcome}"));
    others.into_iter().map(note).chain(all_filled).collect()
}

struct Filler<'a> {
    surroundings: &'a dyn Surroundings,
    /// The first line of each variable and outcome.
    outcomes: BTreeMap<(String, &'static str), usize>,
}

impl Filler<'_> {
    fn node(&mut self, node: &mut Node) {
        let position = node.position;
        match &mut node.value {
            Value::Scalar(scalar) => {
                let is_bare = scalar.style == Style::Plain && scalar.text.starts_with('$');
                scalar.text = self.text(&scalar.text, position.line);
                if is_bare
                    && scalar.text.starts_with(['[', '{'])
                    && let Ok(collection) = config::parse(scalar.text.as_bytes())
                {
                    *node = collection;
                    move_to(node, position);
                }
            }
            Value::List(items) => items.iter_mut().for_each(|item| self.node(item)),
            Value::Map(entries) => entries.iter_mut().for_each(|entry| {
                entry.key = self.text(&entry.key, entry.position.line);
                if SCRIPTS.iter().any(|key| key.eq_ignore_ascii_case(&entry.key)) {
                    entry.node.items().iter().for_each(|script| self.script(script));
                } else {
                    self.node(&mut entry.node);
                }
            }),
            Value::Empty | Value::Null => {}
        }
    }

    fn text(&mut self, text: &str, line: usize) -> String {
        replace(text, |found, whole| {
            let value = self.surroundings.variable(found.name).filter(|value| !value.is_empty());
            let (outcome, text) = match (&value, found.default) {
                (Some(value), _) => (FILLED, value.as_str()),
                (None, Some(default)) => ("is not set, so its default is used", default),
                (None, None) => ("is not set, and stays as it is; set it and import again", whole),
            };
            self.outcomes.entry((found.name.to_owned(), outcome)).or_insert(line);
            text.to_owned()
        })
    }

    /// Points out the variables that a script uses but does not set.
    fn script(&mut self, script: &Node) {
        let text = script.text().unwrap_or_default();
        let is_foreign = |found: &Placeholder<'_>| {
            found.default.is_none()
                && !found.name.contains(char::is_lowercase)
                && !text.contains(&format!("{}=", found.name))
        };
        for found in find(text).filter(is_foreign) {
            let outcome = "is in a script, where it is left for the node's shell to fill in";
            self.outcomes.entry((found.name.to_owned(), outcome)).or_insert(script.position.line);
        }
    }
}

/// Puts all that a variable held at the variable's place.
fn move_to(node: &mut Node, position: Position) {
    node.position = position;
    match &mut node.value {
        Value::List(items) => items.iter_mut().for_each(|item| move_to(item, position)),
        Value::Map(entries) => entries.iter_mut().for_each(|entry| {
            entry.position = position;
            move_to(&mut entry.node, position);
        }),
        _ => {}
    }
}
