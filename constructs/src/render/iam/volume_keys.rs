//! What the launcher of a pool's instances needs of the keys of their volumes.

use std::collections::BTreeSet;

use crate::model::cfn::function::{local, piece};
use crate::model::value::{Expr, KeyArn, Text};
use crate::resolve::{Plan, PoolPlan};
use crate::spec::{PoolType, Statement};

/// The keys that a pool's volumes name.
pub(crate) fn of(plan: &PoolPlan) -> impl Iterator<Item = &KeyArn> {
    let template = &plan.pool.launch_template;
    let volumes = template.extra_volumes.iter().chain([&template.volume]);
    volumes.filter_map(|volume| volume.kms_key.as_ref())
}

fn of_all(plan: &Plan, kind: PoolType) -> impl Iterator<Item = &KeyArn> {
    plan.pools.iter().filter(move |plan| plan.kind == kind).flat_map(|plan| of(plan))
}

/// For the keys that are known now.
pub(crate) fn statements(plan: &Plan, kind: PoolType) -> Vec<Statement> {
    let (mut arns, mut aliased, mut aliases) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for key in of_all(plan, kind).filter_map(KeyArn::as_literal) {
        match key.split_once("alias/") {
            Some((home, alias)) => {
                aliased.insert(if home.is_empty() {
                    "*".to_owned()
                } else {
                    format!("{home}key/*")
                });
                aliases.insert(format!("alias/{alias}"));
            }
            None => drop(arns.insert(key.to_owned())),
        }
    }
    let arn = |key: String| if key.starts_with("arn:") { key.into() } else { own_key(&key) };
    let by_alias = use_through_ec2(aliased.into_iter().map(arn).collect())
        .map(|statement| with_alias(statement, aliases));
    use_through_ec2(arns.into_iter().map(arn).collect()).into_iter().chain(by_alias).collect()
}

/// For the keys that only a deploy knows.
pub(crate) fn late_statements(plan: &Plan, kind: PoolType) -> Vec<Statement> {
    let mut keys: Vec<&KeyArn> = Vec::new();
    for key in of_all(plan, kind).filter(|key| key.as_literal().is_none()) {
        if !keys.contains(&key) {
            keys.push(key);
        }
    }
    // The order in which pools were added must change nothing.
    keys.sort_by_cached_key(|key| format!("{key:?}"));
    let (mut arns, mut aliases) = (Vec::new(), Vec::new());
    for key in keys {
        if is_an_arn(key) {
            arns.push(key.clone().text());
        } else {
            // EC2 takes an id, an ARN or an alias, and which this is cannot be known yet.
            let home = local("arn:{partition}:kms:{region}:*:key/", "");
            arns.push(Text::join([home, after("key/", key)]));
            aliases.push(Text::join(["alias/".into(), after("alias/", key)]));
        }
    }
    let by_alias = use_through_ec2(Vec::from_iter((!aliases.is_empty()).then(|| own_key("*"))))
        .map(|statement| with_alias(statement, aliases));
    use_through_ec2(arns).into_iter().chain(by_alias).collect()
}

fn is_an_arn(key: &KeyArn) -> bool {
    match &key.expr {
        Expr::Named(name) => name.ends_with(".Arn"),
        Expr::Attribute { attribute, .. } => attribute.as_deref() == Some("Arn"),
        _ => false,
    }
}

/// What follows `marker` in `key`, or all of a `key` that lacks it.
fn after(marker: &str, key: &KeyArn) -> Text {
    piece(Text::join([key.clone().text(), marker.into(), key.clone().text()]), marker, 1)
}

fn own_key(id: &str) -> Text {
    local("arn:{partition}:kms:{region}:{account}:key/", id)
}

/// A policy cannot name a key by its alias, except in a condition.
fn with_alias(statement: Statement, aliases: impl serde::Serialize) -> Statement {
    statement.when("ForAnyValue:StringEquals", "kms:ResourceAliases", aliases)
}

fn use_through_ec2(keys: Vec<Text>) -> Option<Statement> {
    (!keys.is_empty()).then(|| {
        Statement::allow_in("kms", "CreateGrant Decrypt DescribeKey Encrypt")
            .and_in("kms", "GenerateDataKey* ReEncrypt*")
            .on(keys)
            .when("StringLike", "kms:ViaService", local("ec2.{region}.*", ""))
    })
}
