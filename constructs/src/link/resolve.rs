//! Replaces named values with what they name, and flattens text into pieces.

use serde_json::{Value as Json, json};

use super::Linker;
use crate::base::nearest;
use crate::base::region::Partition;
use crate::base::settings::Map;
use crate::model::value::{Export, Expr, Pseudo, with_holes};
use crate::spec::Cluster;
use jsonptr::Token;

pub(super) struct Resolver<'a> {
    exports: &'a Map<Export>,
    region: &'a str,
    account: Option<&'a str>,
}

impl<'a> Resolver<'a> {
    pub fn new(
        cluster: &'a Cluster,
        exports: &'a Map<Export>,
        locked_account: Option<&'a str>,
    ) -> Self {
        let account = cluster.account.as_deref().or(locked_account);
        Self { exports, region: &cluster.region, account }
    }

    /// A pseudo parameter's value, for where there is no CloudFormation to fill it in.
    pub fn literal(&self, pseudo: Pseudo) -> Option<&str> {
        match pseudo {
            Pseudo::AccountId => self.account,
            Pseudo::Partition => Some(Partition::of(self.region).name),
            Pseudo::Region => Some(self.region),
        }
    }

    fn named(&self, name: &str) -> Option<Json> {
        self.exports
            .get(name)
            .map(Export::to_json)
            .or_else(|| Some(Expr::of_raw_resource(name)?.to_json()))
    }
}

impl Linker<'_> {
    /// Runs `link` on what `name` stands for, which may be a list as well as a string.
    pub(super) fn with_named<T>(
        &mut self,
        name: &str,
        link: impl FnOnce(&mut Self, Json) -> T,
    ) -> T {
        let resolver = self.resolver;
        let data = if self.open.iter().any(|open| open == name) {
            self.refuse(
                Expr::Named(name.to_owned()),
                format!("the value `{name}` is made of itself"),
                "export it without itself",
            );
            None
        } else {
            resolver.named(name).or_else(|| {
                let group = name.strip_prefix("nodeGroups.").and_then(|rest| rest.rsplit_once('.'));
                let has_group =
                    |group| resolver.exports.contains_key(&format!("nodeGroups.{group}.name"));
                let lacked =
                    group.filter(|(group, _)| has_group(group.to_owned())).map(|(_, key)| key);
                let fix = match nearest(name, resolver.exports.keys().map(String::as_str)) {
                    _ if matches!(lacked, Some("zone" | "subnetId")) => {
                        "only a group in one zone has it; name one in its `zones`".to_owned()
                    }
                    _ if lacked == Some("efaSecurityGroupId") => {
                        "only a group with `efa` has it".to_owned()
                    }
                    Some(meant) => format!("did you mean `{meant}`?"),
                    None => "`eksmith explain bad-reference` lists the names".to_owned(),
                };
                let cause = format!("this cluster has no value named `{name}`");
                self.refuse(Expr::Named(name.to_owned()), cause, fix);
                None
            })
        };
        self.open.push(name.to_owned());
        let linked = link(self, data.unwrap_or_else(|| json!("")));
        self.open.pop();
        linked
    }

    /// `text` as literals, attributes, pseudo parameters, parameters and functions, with no two
    /// literals in a row.
    pub(super) fn pieces(&mut self, text: Expr) -> Vec<Expr> {
        let mut pieces =
            Vec::with_capacity(if let Expr::Join(parts) = &text { parts.len() } else { 1 });
        self.flatten(text, &mut pieces);
        pieces
    }

    fn flatten(&mut self, text: Expr, pieces: &mut Vec<Expr>) {
        match text {
            Expr::Literal(text) => match pieces.last_mut() {
                Some(Expr::Literal(before)) => before.push_str(&text),
                _ if text.is_empty() => {}
                _ => pieces.push(Expr::Literal(text)),
            },
            Expr::Join(parts) => parts.into_iter().for_each(|part| self.flatten(part, pieces)),
            Expr::Named(name) => {
                self.with_named(&name, |linker, mut data| match (Expr::take(&mut data), data) {
                    (Some(value), _) => linker.flatten(value, pieces),
                    (None, Json::String(text)) => linker.flatten(Expr::Literal(text), pieces),
                    (None, _) => linker.refuse(
                        Expr::Named(name.clone()),
                        format!("`{name}` is not text, so it cannot be joined to text"),
                        "use it as a whole value",
                    ),
                })
            }
            Expr::JsonText(data) => {
                let text = self.json_text(data);
                self.flatten(text, pieces);
            }
            Expr::Refused(ref cause, ref fix) => self.refuse(text.clone(), cause, fix),
            Expr::Invalid(cause) => {
                let fix = "write `{eksmith.ref: NAME}`, `{eksmith.secret: {env: NAME}}` or data";
                self.refuse(Expr::Invalid(cause.clone()), cause, fix)
            }
            other => pieces.push(other),
        }
    }

    fn json_text(&mut self, mut data: Json) -> Expr {
        let mut strings = Vec::new();
        self.find_strings(&mut data, &mut String::new(), &mut strings);
        // Literal pieces go through the serializer, to be escaped.
        let is_deferred = |piece: &&Expr| !matches!(piece, Expr::Literal(_));
        let values: Vec<Expr> =
            strings.iter().flat_map(|(_, pieces)| pieces).filter(is_deferred).cloned().collect();
        with_holes(&values, |holes| {
            let (mut data, mut holes) = (data.clone(), holes.iter());
            for (pointer, pieces) in &strings {
                let text = pieces.iter().filter_map(|piece| match piece {
                    Expr::Literal(text) => Some(text.as_str()),
                    _ => holes.next().map(String::as_str),
                });
                if let Some(string) = data.pointer_mut(pointer) {
                    *string = Json::String(text.collect());
                }
            }
            data.to_string()
        })
    }

    /// Collects the JSON pointer and the pieces of each string in `data` that is not a plain one.
    pub(super) fn find_strings(
        &mut self,
        data: &mut Json,
        pointer: &mut String,
        found: &mut Vec<(String, Vec<Expr>)>,
    ) {
        match Expr::take(data) {
            Some(Expr::Named(name)) => {
                return self.with_named(&name, |linker, named| {
                    *data = named;
                    linker.find_strings(data, pointer, found);
                });
            }
            Some(text) => return found.push((pointer.clone(), self.pieces(text))),
            None => {}
        }
        let mut descend = |key: &str, child: &mut Json| {
            if !(child.is_object() || child.is_array()) {
                return;
            }
            let outer = pointer.len();
            pointer.push('/');
            pointer.push_str(Token::new(key).encoded());
            self.find_strings(child, pointer, found);
            pointer.truncate(outer);
        };
        match data {
            Json::Object(map) => map.iter_mut().for_each(|(key, child)| descend(key, child)),
            Json::Array(list) => {
                list.iter_mut().enumerate().for_each(|(i, child)| descend(&i.to_string(), child))
            }
            _ => {}
        }
    }
}
