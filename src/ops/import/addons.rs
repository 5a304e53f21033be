//! EKS add-ons.

use eksmith_constructs::lock::addon_key;
use eksmith_constructs::{Path, config};
use serde_json::{Value as Json, json};

use super::access::account_of;
use super::draft::Draft;
use super::model::Model;
use crate::import::Settings;
use crate::json::text;

impl Draft<'_> {
    pub(super) fn add_addons(&mut self) {
        for addon in &self.found.parts.addons {
            let (mut model, mut it) = (Model::of(addon), Settings::default());
            let name = model.text("AddonName").unwrap_or_default();
            let path = Path::from("addons").key(&name);
            if !self.is_running(&path, addon) {
                continue;
            }
            // In the lock, it moves with the cluster's version as any other's does.
            let version = model.text("AddonVersion").unwrap_or_default();
            self.lock.addons.insert(addon_key(&name, self.version()), version);
            model.discard("Owner Publisher MarketplaceInformation PodIdentityAssociations");
            // It is create-only, so a template that leaves it out leaves it alone.
            it.set_unless("namespace", model.take("NamespaceConfig.Namespace"), "kube-system");
            if let Some(configuration) = configuration(model.peek("ConfigurationValues")) {
                model.discard("ConfigurationValues");
                it.set("configuration", configuration);
            }
            self.addon_role(&path, addon, &mut model, &mut it);
            it.set("tags", self.own_tags(&model.take("Tags")));
            self.adopted(&path);
            self.keep_rest(&path, "AWS::EKS::Addon", model);
            self.add("addons", &name, it);
        }
    }

    fn addon_role(&mut self, path: &Path, addon: &Json, model: &mut Model, it: &mut Settings) {
        let all = self.found.parts.associations.iter();
        match Vec::from_iter(all.filter(|it| it["OwnerArn"] == addon["Arn"]))[..] {
            [] => {
                let role = model.text("ServiceAccountRoleArn");
                it.set("role.arn", &role);
                it.set("identity", role.map(|_| "irsa"));
            }
            [only] => {
                it.set("role.arn", &only["RoleArn"]);
                it.set("identity", "podIdentity");
                it.set("serviceAccount", account_of(only));
            }
            ref several => {
                let each = several.iter().map(
                    |it| json!({"ServiceAccount": it["ServiceAccount"], "RoleArn": it["RoleArn"]}),
                );
                self.adopted(path).kept.insert("PodIdentityAssociations".into(), each.collect());
                self.note(path, "`role` holds one role, so the lock keeps the several that it has");
            }
        }
    }
}

/// EKS takes JSON or YAML, and gives back the text as it was sent.
pub(super) fn configuration(sent: &Json) -> Option<Json> {
    if text(sent).trim().is_empty() {
        return Some(Json::Null);
    }
    config::documents(text(sent).as_bytes()).ok()?.pop().filter(Json::is_object)
}
