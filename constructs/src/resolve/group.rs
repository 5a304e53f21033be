//! A group, with its types, zones and image chosen.

use super::{Context, Origin};
use super::{EFA_LABEL, ImagePlan, LaunchPlan, Machine, Request};
use crate::base::settings::{Map, Switch};
use crate::model::assembly::GROUP_LABEL;
use crate::model::catalogue::Accelerator;
use crate::spec::{Arch, Capacity, Family, NodeGroup};

/// A group with its defaults and facts resolved.
#[derive(Clone, Debug)]
pub(crate) struct GroupPlan {
    pub group: NodeGroup,
    /// The Kubernetes minor version of its nodes.
    pub version: String,
    pub launch: LaunchPlan,
    pub image: ImagePlan,
    /// The user's labels and eksmith's own.
    pub labels: Map<String>,
    /// Set if it was adopted.
    pub origin: Option<Origin>,
}

impl GroupPlan {
    pub fn new(group: &NodeGroup, context: &mut Context<'_, '_>) -> Self {
        let settled = settled(group, context);
        let group = &settled;
        let (path, template) = (context.path.clone(), &group.launch_template);
        let (image, family) = (template.image.clone().unwrap_or_default(), template.family());
        let version = group.version.clone().unwrap_or_else(|| context.cluster.version.clone());
        let own_source = image.own_sources().next();
        let own_fact = own_source
            .and_then(|source| context.facts.image(&path.join("launchTemplate.image"), source));
        let stated_arch = group.arch.or_else(|| Arch::from_word(&own_fact.as_ref()?.architecture));

        let origin = Origin::of(group, &version, context);
        let own_subnets = origin.as_ref().and_then(|origin| origin.subnets(group));
        let request = Request {
            name: &group.name,
            is_group: true,
            template,
            instance_types: &group.instance_types,
            candidates: candidates(group, stated_arch.unwrap_or(Arch::Amd64), context),
            zones: &group.zones,
            within: Vec::new(),
            subnets: own_subnets.as_ref().or(group.subnets.as_ref()),
            nodes: group.size.initial(),
            is_capacity_block: group.capacity == Capacity::CapacityBlock,
            is_on_outpost: group.is_on_outpost(),
        };
        let launch = LaunchPlan::new(&request, context);
        let origin = origin.map(|origin| origin.placed_in(&launch.subnets));
        let keeps_template = origin.as_ref().is_some_and(|origin| origin.keeps_template);

        let arch =
            launch.machines.iter().find_map(Machine::arch).or(stated_arch).unwrap_or(Arch::Amd64);
        let accelerator =
            [Accelerator::Nvidia, Accelerator::Neuron].into_iter().find(|kind| launch.has(*kind));
        let variant = image.variant.unwrap_or_else(|| family.variant_for(accelerator));
        let published = ImagePlan::published(&image, family, variant, arch, &version);
        let image = match own_source {
            Some(source) => {
                ImagePlan { source: source.clone(), is_own: true, fact: own_fact, ..published }
            }
            None if keeps_template || eks_picks_image(group) || family == Family::Custom => {
                published
            }
            None => published.look_up(&path, context.facts),
        };

        let mut labels = group.labels.clone();
        labels.extend((!keeps_template).then(|| (GROUP_LABEL.to_owned(), group.name.clone())));
        if template.efa.is_on() {
            labels.insert(EFA_LABEL.to_owned(), "true".to_owned());
        }
        let is_as_found = keeps_template && context.facts.had_pod_subnets();
        labels.extend(context.network.pod_label().filter(|_| !family.is_windows() && !is_as_found));
        Self { group: settled, version, launch, image, labels, origin }
    }

    /// Whether the launch template leaves the image, and the joining, to EKS.
    pub fn eks_picks_image(&self) -> bool {
        let has_no_template = self.keeps_template() && self.given_template().is_none();
        eks_picks_image(&self.group) || has_no_template
    }

    /// Its origin, while the group in AWS is the one that was adopted.
    pub fn adopted(&self) -> Option<&Origin> {
        self.origin.as_ref().filter(|origin| origin.stays)
    }

    /// Whether it was adopted, and has no launch template of eksmith's.
    pub fn keeps_template(&self) -> bool {
        self.origin.as_ref().is_some_and(|origin| origin.keeps_template)
    }

    /// The id and the version of a template that the config names, or that it was adopted with.
    pub fn given_template(&self) -> Option<(&str, u32)> {
        let named = self.group.launch_template.existing.as_ref().map(|it| (&*it.id, it.version));
        named.or_else(|| self.origin.as_ref()?.template().map(|it| (&*it.id, it.version)))
    }
}

/// The group with the defaults that follow from its cluster and its past.
fn settled(group: &NodeGroup, context: &mut Context<'_, '_>) -> NodeGroup {
    let mut group = group.clone();
    group.on_outpost.get_or_insert(context.cluster.is_local());
    if context.cluster.is_local_on_ebs() {
        // Bottlerocket cannot join by a cluster's id.
        let image = group.launch_template.image.get_or_insert_default();
        if image.own_sources().next().is_none() {
            image.family.get_or_insert(Family::Al2023);
        }
    }
    // A group that loses its warm pool keeps EKS's image, as changing back would replace it.
    if !context.facts.ever_set(&context.path, "warmPool", group.warm_pool.is_on()) {
        group.warm_pool = Switch::Unset;
    } else if !group.warm_pool.is_on() {
        group.warm_pool = Switch::Off;
    }
    group
}

/// EKS gives a Windows group's role the right access only if it knows the image's type, and keeps
/// a warm pool only of an image that it picked.
fn eks_picks_image(group: &NodeGroup) -> bool {
    let template = &group.launch_template;
    group.is_managed()
        && (template.family().is_windows()
            || template.existing.is_some()
            || group.warm_pool != Switch::Unset)
}

/// The types for a group that names none.
fn candidates(group: &NodeGroup, arch: Arch, context: &mut Context<'_, '_>) -> Vec<String> {
    // An existing template may hold a type of its own.
    if !group.instance_types.is_empty() || group.launch_template.existing.is_some() {
        return Vec::new();
    }
    let defaults: &[&str] = match (&group.instance_selector, arch) {
        (Some(selector), _) => return selector.choose(group, arch, context),
        (None, Arch::Amd64) => &["m6i.xlarge", "m6i.large", "m5.large", "t3.large"],
        (None, Arch::Arm64) => {
            &["m7g.xlarge", "m7g.large", "m6g.xlarge", "m6g.large", "t4g.xlarge", "t4g.large"]
        }
    };
    let suits = |name: &&&str| {
        let machine = context.facts.peek_instance_type(name);
        machine.is_some_and(|machine| group.launch_template.suits(&machine, context))
    };
    // If none does, a rule asks for types: those that would are too dear to choose unasked.
    let suitable: Vec<_> = defaults.iter().filter(suits).copied().collect();
    let chosen = if suitable.is_empty() { defaults } else { &suitable };
    chosen.iter().map(|name| (*name).to_owned()).collect()
}
