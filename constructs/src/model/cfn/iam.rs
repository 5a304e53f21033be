//! `AWS::IAM::*`.

use serde::Serialize;
use serde_json::Value as Json;

use super::{Handle, resources};
use crate::model::value::{Data, PolicyArn, RoleArn, Text};

resources! {
    struct Role: "AWS::IAM::Role", List {
        role_name: Option<String>,
        assume_role_policy_document: Json,
        permissions_boundary: Option<String>,
        managed_policy_arns: Vec<PolicyArn>,
        policies: Vec<Policy>,
    }

    struct Policy {
        policy_name: String,
        policy_document: PolicyDocument,
    }

    struct RolePolicy: "AWS::IAM::RolePolicy", None {
        role_name: Text,
        policy_name: &'static str,
        policy_document: PolicyDocument,
    }

    struct PolicyDocument {
        version: &'static str,
        statement: Vec<Json>,
    }

    struct InstanceProfile: "AWS::IAM::InstanceProfile", None {
        instance_profile_name: Option<String>,
        roles: Vec<Text>,
    }

    struct OidcProvider: "AWS::IAM::OIDCProvider", List {
        url: Text,
        client_id_list: Vec<&'static str>,
    }
}

impl PolicyDocument {
    pub fn new(statements: impl IntoIterator<Item = impl Serialize>) -> Self {
        Self {
            version: "2012-10-17",
            statement: statements.into_iter().map(Data::unsorted).collect(),
        }
    }
}

/// Unlike `json!`, this does not copy the statements.
impl From<PolicyDocument> for Json {
    fn from(PolicyDocument { version, statement }: PolicyDocument) -> Self {
        Self::from_iter([("Version", Self::from(version)), ("Statement", statement.into())])
    }
}

impl Handle<Role> {
    pub(crate) fn arn(&self) -> RoleArn {
        self.attribute("Arn")
    }
}
