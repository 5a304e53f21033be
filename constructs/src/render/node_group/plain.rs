//! The launch settings that are one property each, whose value is theirs as it stands.
//!
//! A group's template and both importers read this table.

use serde_json::{Value as Json, json};

use crate::spec::LaunchTemplate;

/// A launch setting that is one property of a launch template: a flag or a word.
#[derive(Debug)]
pub struct PlainSetting {
    /// Its key under `launchTemplate`.
    pub key: &'static str,
    /// Its place in `LaunchTemplateData`, with dots between the keys.
    pub property: &'static str,
    /// Its key in a node group of eksctl's, if it has one.
    pub in_eksctl: Option<&'static str>,
    /// `false` or null where it is left out.
    pub value: Json,
}

impl PlainSetting {
    /// Each of them, left out.
    pub fn all() -> impl Iterator<Item = Self> {
        table(&LaunchTemplate::new()).into_iter()
    }
}

fn table(template: &LaunchTemplate) -> Vec<PlainSetting> {
    // With no `..`, so that a new setting cannot be forgotten here.
    let LaunchTemplate {
        detailed_monitoring,
        cpu_credits,
        enclave,
        // Resolved in the plan.
        image: _,
        efa: _,
        placement_group: _,
        capacity_reservation: _,
        // Read in `template.rs`.
        open_reservations: _,
        ena_express: _,
        ena_queues: _,
        security_groups: _,
        key_name: _,
        ssh: _,
        metadata: _,
        volume: _,
        os_volume_size: _,
        extra_volumes: _,
        // In the user data.
        instance_store: _,
        max_pods: _,
        kubelet: _,
        bottlerocket: _,
        scripts: _,
        user_data: _,
        // With one, no template is made.
        existing: _,
    } = template;
    vec![
        PlainSetting {
            key: "detailedMonitoring",
            property: "Monitoring.Enabled",
            in_eksctl: Some("enableDetailedMonitoring"),
            value: json!(detailed_monitoring),
        },
        PlainSetting {
            key: "cpuCredits",
            property: "CreditSpecification.CpuCredits",
            in_eksctl: Some("cpuCredits"),
            value: json!(cpu_credits.map(|it| it.as_str())),
        },
        PlainSetting {
            key: "enclave",
            property: "EnclaveOptions.Enabled",
            in_eksctl: Some("enclaveEnabled"),
            value: json!(enclave),
        },
    ]
}

/// The properties of those that `template` gives; null if it gives none.
pub(super) fn properties(template: &LaunchTemplate) -> Json {
    let mut data = Json::Null;
    for PlainSetting { property, value, .. } in table(template) {
        if !matches!(value, Json::Null | Json::Bool(false)) {
            *property.split('.').fold(&mut data, |map, key| &mut map[key]) = value;
        }
    }
    data
}
