//! A group's launch template.

use eksmith_constructs::PlainSetting;
use serde_json::json;

use super::group::{Group, Taint};
use super::settings::Settings;
use super::{boot, ssh, volumes};

/// eksctl's image families, with our family and variant for each.
const FAMILIES: [(&str, (&str, Option<&str>)); 10] = [
    ("AmazonLinux2023", ("al2023", None)),
    ("AmazonLinux2", ("al2", None)),
    ("Bottlerocket", ("bottlerocket", None)),
    ("BottlerocketFips", ("bottlerocket", Some("fips"))),
    ("WindowsServer2019CoreContainer", ("windows2019", None)),
    ("WindowsServer2019FullContainer", ("windows2019", Some("full"))),
    ("WindowsServer2022CoreContainer", ("windows2022", None)),
    ("WindowsServer2022FullContainer", ("windows2022", Some("full"))),
    ("WindowsServer2025CoreContainer", ("windows2025", None)),
    ("WindowsServer2025FullContainer", ("windows2025", Some("full"))),
];

/// The fields that eksctl refuses beside a launch template, or that only its own template holds.
const IN_TEMPLATE: &str = "additionalVolumes ami bottlerocket capacityReservation disablePodIMDS \
    efaEnabled enableDetailedMonitoring maxPodsPerNode overrideBootstrapCommand placement \
    preBootstrapCommands releaseVersion securityGroups ssh volumeEncrypted volumeIOPS \
    volumeKmsKeyID volumeName volumeSize volumeThroughput volumeType";

/// A template, and what the group's own bootstrap said that belongs to the group.
#[derive(Default)]
pub struct Launch {
    pub template: Settings,
    pub labels: Settings,
    pub taints: Vec<Taint>,
}

impl Launch {
    pub fn read(group: &Group<'_, '_>) -> Self {
        let mut launch = Self::default();
        let out = &mut launch.template;
        let family = image(group, out);
        if group.has_template() {
            existing(group, out);
            return launch;
        }
        accelerate(group, out);
        volumes::convert(group, family, out);
        out.set("metadata.hopLimit", (!group.get("disablePodIMDS").is_on()).then_some(2));
        for PlainSetting { key, in_eksctl, value, .. } in PlainSetting::all() {
            match in_eksctl.map(|name| group.get(name)) {
                Some(field) if value.is_boolean() => out.set_unless(key, field.flag(), value),
                Some(field) => out.set(key, field.text()),
                None => {}
            }
        }
        let takes_shared = group.get("securityGroups.withShared").peek_flag() != Some(false);
        let mut security_groups = group.get("securityGroups.attachIDs").texts();
        if !group.is_managed && takes_shared {
            security_groups.extend(group.file.get("vpc.sharedNodeSecurityGroup").text());
        }
        out.set("securityGroups", security_groups);
        ssh::convert(group, out);
        boot::convert(group, family, &mut launch);
        launch
    }
}

/// Returns the family.
fn image(group: &Group<'_, '_>, out: &mut Settings) -> &'static str {
    let (named, ami, release) =
        (group.get("amiFamily"), group.get("ami"), group.get("releaseVersion"));
    if named.peek().is_some_and(|family| family.to_ascii_lowercase().starts_with("ubuntu")) {
        named.omit(
            "eksmith has no Ubuntu family, so these nodes run AL2023; to stay on Ubuntu, use the \
             family `custom` with your image and its `userData`",
        );
        [ami, release].iter().for_each(|field| field.omit("it belongs to Ubuntu"));
        out.set("image.family", "al2023");
        return "al2023";
    }
    // Files from the years when AL2 was the default give themselves away by its script.
    let command = group.get("overrideBootstrapCommand").peek().unwrap_or_default();
    let is_al2 = ami.is_given() && command.contains("/etc/eks/bootstrap.sh");
    let usual = if is_al2 { "al2" } else { "al2023" };
    let (mut family, variant) = named.choice(&FAMILIES).unwrap_or((usual, None));
    if group.has_template() {
        out.set_unless("image.family", family, "bottlerocket");
        out.set("image.variant", variant);
        return family;
    }
    if let Some(own) = ami.text().filter(|ami| !matches!(*ami, "auto" | "auto-ssm" | "static")) {
        out.set("image.family", family);
        match own.strip_prefix("resolve:ssm:") {
            Some(parameter) => out.set("image.ssmParameter", parameter),
            None => out.set("image.id", own),
        }
        if !named.is_given() {
            ami.note(format!("no `amiFamily` is given, so this image is taken to be `{family}`"));
        }
        if group.context.has_other_version {
            ami.note("check that this image is for the Kubernetes version that was chosen");
        }
        release.omit("the group names its image");
        return family;
    }
    if family == "al2" && group.context.has_other_version {
        named.note("there is no AL2 for the Kubernetes version that was chosen, so this is AL2023");
        family = "al2023";
    }
    out.set_unless("image.family", family, "bottlerocket");
    out.set("image.variant", variant);
    if group.context.has_other_version {
        release.omit("it may not exist for the Kubernetes version that was chosen");
    } else if family.starts_with("windows") {
        release.omit("Windows images are published only at their latest release");
    } else if let Some(release) = release.text() {
        // Bottlerocket's is `1.64.0-COMMIT`, and Amazon Linux's `KUBERNETES-DATE`.
        let version = match release.split_once('-') {
            Some((version, _)) if family == "bottlerocket" => version.to_owned(),
            Some((_, date)) => format!("v{date}"),
            None => release.to_owned(),
        };
        out.set("image.version", version);
    }
    family
}

fn existing(group: &Group<'_, '_>, out: &mut Settings) {
    let (template, version) = (group.get("launchTemplate"), group.get("launchTemplate.version"));
    out.set("existing.id", template.get("id").required());
    if version.peek().is_none_or(|version| matches!(version, "$Default" | "$Latest")) {
        version.take();
        version.note("eksmith pins a template's version, so 1 was chosen; check that");
        out.set("existing.version", 1);
    } else {
        out.set("existing.version", version.number());
    }
    template
        .note("if this template names an image, change `launchTemplate.image.family` to `custom`");
    for key in IN_TEMPLATE.split_whitespace() {
        group.get(key).omit("the existing launch template decides that");
    }
}

/// EFA, the placement group and the reservation.
fn accelerate(group: &Group<'_, '_>, out: &mut Settings) {
    let has_efa = group.get("efaEnabled").is_on();
    out.set("efa.layout", has_efa.then_some("classic"));

    let reservation = group.get("capacityReservation");
    let target = reservation.get("capacityReservationTarget");
    let (id, arn) = (
        target.get("capacityReservationID").text(),
        target.get("capacityReservationResourceGroupARN"),
    );
    if id.is_some() {
        arn.omit("the reservation's id decides");
    }
    let chosen = id.map(|id| json!(id)).or_else(|| Some(json!({"resourceGroupArn": arn.text()?})));

    // With EFA both tools make a placement group unless there is a reservation, but for eksctl a
    // mere preference counts as one.
    out.set(
        "placementGroup",
        (has_efa && reservation.is_given() && chosen.is_none()).then_some(false),
    );
    out.set("placementGroup", group.get("placement.groupName").text());
    let preference = reservation.get("capacityReservationPreference");
    if chosen.is_none() && preference.peek() == Some("none") {
        preference.take();
        out.set("openReservations", false);
    }
    out.set("capacityReservation", chosen);
}
