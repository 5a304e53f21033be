//! Access entries, OpenID Connect providers and Pod Identity associations.

use eksmith_constructs::Path;
use eksmith_constructs::diff::{principal, usual_username};
use serde_json::{Value as Json, json};

use super::draft::Draft;
use super::model::Model;
use crate::import::{ENTRY_TYPES, Settings};
use crate::json::{items, text};

impl Draft<'_> {
    pub(super) fn add_access(&mut self) {
        let (mut listed, mut left_to_eks) = (Vec::new(), Vec::new());
        for entry in &self.found.parts.entries {
            if self.is_eks_own(entry) {
                left_to_eks.push(text(&entry["PrincipalArn"]));
            } else {
                listed.extend(self.entry(&Path::from("access").index(listed.len()), entry));
            }
        }
        self.config.set("access", listed);
        if !left_to_eks.is_empty() {
            let text = format!("EKS keeps the entries of these itself: {}", left_to_eks.join(", "));
            self.note(&"access".into(), text);
        }
        self.found.parts.providers.iter().for_each(|provider| self.add_provider(provider));
    }

    /// Whether EKS made an entry for a role that it runs something with, and removes it with that.
    fn is_eks_own(&self, entry: &Json) -> bool {
        let (parts, arn) = (&self.found.parts, text(&entry["PrincipalArn"]));
        let mut roles = (parts.groups.iter().map(|it| &it["NodeRole"]))
            .chain(parts.profiles.iter().map(|it| &it["PodExecutionRoleArn"]))
            .chain(parts.capabilities.iter().map(|it| &it["RoleArn"]))
            .chain([&parts.cluster["ComputeConfig"]["NodeRoleArn"]]);
        arn.contains(":role/aws-service-role/")
            || roles.any(|role| principal(text(role)) == principal(arn))
    }

    fn entry(&mut self, path: &Path, entry: &Json) -> Option<Settings> {
        let (mut model, mut it) = (Model::of(entry), Settings::default());
        let arn = model.text("PrincipalArn")?;
        let Some(kind) = model.choice("Type", &ENTRY_TYPES) else {
            let text =
                format!("{arn} is left out, as eksmith does not know the type {}", entry["Type"]);
            self.note(&"access".into(), text);
            return None;
        };
        it.set("principal", &arn);
        it.set_unless("type", kind, "standard");
        if kind == "standard" {
            it.set_unless("username", model.take("Username"), usual_username(&arn));
            it.set("groups", model.take("KubernetesGroups"));
        }
        // Those of nodes follow from the type.
        model.discard("Username KubernetesGroups");
        let policies = model.take("AccessPolicies");
        it.set("policies", Vec::from_iter(items(&policies).iter().map(policy)));
        self.note_tags(path, &arn, &model.take("Tags"));
        self.note_rest(path, model);
        Some(it)
    }

    fn add_provider(&mut self, provider: &Json) {
        let (mut model, mut it) = (Model::of(provider), Settings::default());
        let name = model.text("IdentityProviderConfigName").unwrap_or_default();
        let path = Path::from("identityProviders").key(&name);
        if !self.is_running(&path, provider) {
            return;
        }
        for (key, place) in [
            ("issuerUrl", "IssuerUrl"),
            ("clientId", "ClientId"),
            ("usernameClaim", "UsernameClaim"),
            ("usernamePrefix", "UsernamePrefix"),
            ("groupsClaim", "GroupsClaim"),
            ("groupsPrefix", "GroupsPrefix"),
            ("requiredClaims", "RequiredClaims"),
        ] {
            it.set(key, model.take(place));
        }
        self.note_tags(&path, &name, &model.take("Tags"));
        self.note_rest(&path, model);
        self.add("identityProviders", &name, it);
    }

    /// An add-on's own associations come and go with it, and are not listed.
    pub(super) fn add_service_accounts(&mut self) {
        let all = self.found.parts.associations.iter();
        let mut own = Vec::from_iter(all.filter(|it| text(&it["OwnerArn"]).is_empty()));
        own.sort_by_key(|it| (text(&it["Namespace"]), text(&it["ServiceAccount"])));
        for association in own {
            let (mut model, mut it) = (Model::of(association), Settings::default());
            let name = account_of(association);
            model.discard("Namespace ServiceAccount AssociationId ExternalId");
            it.set("role.arn", model.take("RoleArn"));
            it.set("create", false);
            it.set("targetRoleArn", model.take("TargetRoleArn"));
            it.set_unless("sessionTags", model.take("DisableSessionTags") != true, true);
            it.set("sessionPolicy", session_policy(&mut model));
            it.set("tags", self.own_tags(&model.take("Tags")));
            let path = Path::from("serviceAccounts").key(&name);
            self.keep_rest(&path, "AWS::EKS::PodIdentityAssociation", model);
            self.add("serviceAccounts", &name, it);
        }
    }
}

/// An association's service account, as `NAMESPACE/NAME`.
pub(super) fn account_of(association: &Json) -> String {
    format!("{}/{}", text(&association["Namespace"]), text(&association["ServiceAccount"]))
}

/// Its statements. A policy with more than those stays for the lock.
fn session_policy(model: &mut Model) -> Option<Json> {
    let policy: Json = serde_json::from_str(text(model.peek("Policy"))).ok()?;
    let statements = items(&policy["Statement"]);
    (policy == json!({"Version": "2012-10-17", "Statement": statements})).then(|| {
        model.discard("Policy");
        statements.into()
    })
}

fn policy(policy: &Json) -> Settings {
    let (arn, mut it) = (text(&policy["PolicyArn"]), Settings::default());
    it.set("name", arn.split_once(":aws:cluster-access-policy/").map_or(arn, |(_, name)| name));
    it.set("namespaces", &policy["AccessScope"]["Namespaces"]);
    it
}
