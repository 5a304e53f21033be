//! Reads an eksctl file, and keeps account of what was read.

use std::cell::RefCell;
use std::collections::BTreeSet;

use eksmith_constructs::Path;
use eksmith_constructs::config::{Entry, Node, Value};
use serde_json::Value as Json;

use super::settings::Settings;
use super::{Note, placeholders, reasons};

/// What has become of each field so far.
#[derive(Default)]
pub struct Ledger {
    /// Maps and lists that were looked into. Each of their members must be accounted for.
    opened: RefCell<BTreeSet<Path>>,
    /// Values that are accounted for, with all that they hold.
    taken: RefCell<BTreeSet<Path>>,
    notes: RefCell<Vec<Note>>,
    refusals: RefCell<Vec<Note>>,
}

impl Ledger {
    /// The notes, with one for each field that was never read; or else the refusals.
    pub fn close(self, root: &Node) -> Result<Vec<Note>, Vec<Note>> {
        Field::root(root, &self).report_unread("");
        let mut refusals = self.refusals.take();
        refusals.sort_by_key(|note| note.line);
        if refusals.is_empty() { Ok(self.notes.take()) } else { Err(refusals) }
    }
}

/// A place in the file, which may be empty. Reading its value accounts for it, so read a value
/// only to use it.
#[derive(Clone)]
pub struct Field<'a> {
    node: Option<&'a Node>,
    /// Its own line, or that of the nearest field around it.
    line: usize,
    path: Path,
    ledger: &'a Ledger,
}

impl<'a> Field<'a> {
    pub fn root(node: &'a Node, ledger: &'a Ledger) -> Self {
        Self { node: Some(node), line: node.position.line, path: Path::root(), ledger }
    }

    /// The field at a dotted path. As in eksctl, the case of a key does not matter.
    pub fn get(&self, path: &str) -> Self {
        path.split('.').fold(self.clone(), |field, key| {
            let entries = field.open_map();
            let exact = entries.iter().find(|entry| entry.key == key);
            match exact.or_else(|| entries.iter().find(|entry| entry.key.eq_ignore_ascii_case(key)))
            {
                Some(entry) => field.member(entry),
                None => Self { node: None, path: field.path.key(key), ..field },
            }
        })
    }

    /// A map's keys and values.
    pub fn entries(&self) -> Vec<(&'a str, Self)> {
        self.open_map().iter().map(|entry| (entry.key.as_str(), self.member(entry))).collect()
    }

    /// A list's items. A single value stands for a list of one.
    pub fn items(&self) -> Vec<Self> {
        let Some(Value::List(items)) = self.value() else {
            return Vec::from_iter(self.is_given().then(|| self.clone()));
        };
        self.ledger.opened.borrow_mut().insert(self.path.clone());
        let item = |(index, node): (usize, &'a Node)| Self {
            node: Some(node),
            line: node.position.line,
            path: self.path.index(index),
            ledger: self.ledger,
        };
        items.iter().enumerate().map(item).filter(Self::is_given).collect()
    }

    /// Whether it says anything. Null, empty text and an empty list or map do not.
    pub fn is_given(&self) -> bool {
        match self.value() {
            Some(Value::Scalar(scalar)) => !scalar.text.is_empty(),
            Some(Value::List(items)) => !items.is_empty(),
            Some(Value::Map(entries)) => !entries.is_empty(),
            _ => false,
        }
    }

    pub fn is_list(&self) -> bool {
        matches!(self.value(), Some(Value::List(_)))
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value(), Some(Value::Map(_)))
    }

    /// Its text, without accounting for it.
    pub fn peek(&self) -> Option<&'a str> {
        self.node?.text().filter(|text| !text.is_empty())
    }

    pub fn peek_flag(&self) -> Option<bool> {
        let Value::Scalar(scalar) = self.value()? else { return None };
        scalar.to_bool()
    }

    pub fn text(&self) -> Option<&'a str> {
        if self.is_list() || self.is_map() {
            self.mistyped("a single value");
        }
        self.take();
        self.peek()
    }

    /// The text of a field that eksctl requires.
    pub fn required(&self) -> &'a str {
        if !self.is_given() {
            self.refuse("this is missing, and eksctl requires it too; add it");
        }
        self.text().unwrap_or_default()
    }

    /// A whole number, or a placeholder for one.
    pub fn number(&self) -> Option<Json> {
        let text = self.text()?;
        if placeholders::is_in(text) {
            return Some(text.into());
        }
        text.parse::<u32>().inspect_err(|_| self.mistyped("a whole number")).ok().map(Json::from)
    }

    pub fn flag(&self) -> Option<bool> {
        self.text()?;
        self.peek_flag().or_else(|| {
            self.mistyped("`true` or `false`");
            None
        })
    }

    pub fn is_on(&self) -> bool {
        self.flag() == Some(true)
    }

    /// What eksctl's word stands for.
    pub fn choice<T: Copy>(&self, words: &[(&str, T)]) -> Option<T> {
        let text = self.text()?;
        let found = words.iter().find(|(word, _)| word.eq_ignore_ascii_case(text));
        if found.is_none() {
            let words: Vec<&str> = words.iter().map(|(word, _)| *word).collect();
            self.mistyped(&format!("one of {}", words.join(", ")));
        }
        found.map(|(_, meaning)| *meaning)
    }

    pub fn texts(&self) -> Vec<&'a str> {
        self.items().iter().filter_map(Self::text).collect()
    }

    /// A map of text, such as labels. An empty value stays.
    pub fn text_map(&self) -> Settings {
        self.entries().iter().map(|(key, value)| (*key, value.text().unwrap_or_default())).collect()
    }

    /// A map of anything.
    pub fn data(&self) -> Settings {
        self.take();
        self.open_map().iter().map(|entry| (entry.key.as_str(), entry.node.to_json())).collect()
    }

    /// Accounts for it without reading it, where the config says the same in another way.
    pub fn take(&self) {
        self.ledger.taken.borrow_mut().insert(self.path.clone());
    }

    /// Says that it is left out, if it is there.
    pub fn omit(&self, reason: &str) {
        if self.is_given() {
            self.take();
            self.note(format!("left out: {reason}"));
        }
    }

    pub fn note(&self, text: impl Into<String>) {
        self.ledger.notes.borrow_mut().push(Note::new(self.line, self.path.clone(), text));
    }

    /// Makes the whole conversion fail.
    pub fn refuse(&self, text: impl Into<String>) {
        self.ledger.refusals.borrow_mut().push(Note::new(self.line, self.path.clone(), text));
    }

    fn value(&self) -> Option<&'a Value> {
        self.node.map(|node| &node.value)
    }

    fn member(&self, entry: &'a Entry) -> Self {
        let (line, path) = (entry.position.line, self.path.key(&entry.key));
        Self { node: Some(&entry.node), line, path, ledger: self.ledger }
    }

    fn open_map(&self) -> &'a [Entry] {
        if self.is_map() {
            self.ledger.opened.borrow_mut().insert(self.path.clone());
        } else if self.is_given() {
            self.mistyped("a map");
        }
        self.node.map_or(&[], Node::entries)
    }

    fn mistyped(&self, expected: &str) {
        self.take();
        let (list, text) = match self.peek() {
            Some(text) if placeholders::is_in(text) => {
                (&self.ledger.notes, "left out: its variable is not set".to_owned())
            }
            _ => (&self.ledger.refusals, format!("eksctl takes {expected} here; correct it")),
        };
        // A field may be looked at several times.
        let note = Note::new(self.line, self.path.clone(), text);
        if !list.borrow().contains(&note) {
            list.borrow_mut().push(note);
        }
    }

    /// `keys` is its path without the indexes of lists.
    fn report_unread(&self, keys: &str) {
        if self.ledger.taken.borrow().contains(&self.path) {
            return;
        }
        if !self.ledger.opened.borrow().contains(&self.path) {
            reasons::why(keys, self.node).inspect(|reason| self.omit(reason));
        } else if self.is_list() {
            self.items().iter().for_each(|item| item.report_unread(keys));
        } else {
            for (key, member) in self.entries() {
                member.report_unread(&format!("{keys}.{key}"));
            }
        }
    }
}
