//! A pool, with its architectures, zones and images chosen.

use std::collections::BTreeSet;

use super::{Context, Improvement};
use super::{ImagePlan, Interface, InterfaceType, LaunchPlan, Machine, NetworkPlan, Request};
use crate::base::Path;
use crate::base::settings::{Duration, Switch};
use crate::model::catalogue::{self, Accelerator, InstanceType};
use crate::spec::{
    Arch, Capacity, Family, LaunchTemplate, NodePool, Operator, PoolType, Requirement, Variant,
};

pub(crate) const ARCH_KEY: &str = "kubernetes.io/arch";

pub(crate) const CAPACITY_KEY: &str = "karpenter.sh/capacity-type";

pub(crate) const OS_KEY: &str = "kubernetes.io/os";
pub(crate) const ZONE_KEY: &str = "topology.kubernetes.io/zone";

pub(crate) const TYPE_KEY: &str = "node.kubernetes.io/instance-type";

/// A pool with its defaults and facts resolved.
#[derive(Clone, Debug)]
pub(crate) struct PoolPlan {
    pub pool: NodePool,
    pub kind: PoolType,
    /// The Kubernetes minor version of its nodes.
    pub version: String,
    pub launch: LaunchPlan,
    pub arches: BTreeSet<Arch>,
    /// The accelerators that its types or its requirements show that it is for.
    pub accelerators: BTreeSet<Accelerator>,
    /// Every image that its nodes may run. An Auto pool has none of its own.
    pub images: Vec<ImagePlan>,
    /// False for an Auto pool that the `default` class serves.
    pub has_own_class: bool,
    /// Whether its nodes get their EFAs because the device plugin asks for them.
    pub gets_efas_by_plugin: bool,
    /// What keeps it off types that could not work, where it names none.
    pub type_limits: Vec<Requirement>,
}

impl PoolPlan {
    pub fn new(pool: &NodePool, context: &mut Context<'_, '_>) -> Self {
        let (cluster, template) = (context.cluster, &pool.launch_template);
        let only_auto = cluster.auto_mode.is_on() && !cluster.karpenter.is_on();
        let kind =
            pool.kind.unwrap_or(if only_auto { PoolType::Auto } else { PoolType::Karpenter });
        let request = Request {
            name: &pool.name,
            is_group: false,
            template,
            instance_types: &pool.instance_types,
            candidates: Vec::new(),
            zones: &pool.zones,
            within: required_zones(pool, context.network),
            subnets: pool.subnets.as_ref(),
            nodes: pool.standing_nodes(),
            is_capacity_block: pool.capacity.contains(&Capacity::CapacityBlock),
            is_on_outpost: false,
        };
        let launch = LaunchPlan::new(&request, context);
        // The default class has the control plane's subnets, and so none in a zone added since.
        let first_zones = context.facts.placement(&Path::from("controlPlane"));
        let zones = if first_zones.is_empty() { &context.network.zones } else { first_zones };
        let fits_default_class = cluster
            .auto_mode
            .on()
            .is_some_and(|auto| !auto.pools().is_empty())
            && *template == LaunchTemplate::default()
            && !cluster.network.has_pod_subnets()
            && !request.within.iter().any(|zone| context.network.edge.local_zones.contains(zone))
            && (cluster.tags.is_empty() && pool.tags.is_empty())
            && (pool.role.is_none()
                && pool.subnets.is_none()
                && cluster.control_plane.subnets.is_none())
            && pool.zones.iter().all(|zone| zones.contains(zone));
        let mut plan = Self {
            pool: pool.clone(),
            kind,
            version: pool.version.clone().unwrap_or_else(|| cluster.version.clone()),
            arches: BTreeSet::new(),
            accelerators: accelerators(pool, &launch),
            images: Vec::new(),
            gets_efas_by_plugin: false,
            type_limits: Vec::new(),
            has_own_class: kind == PoolType::Karpenter || !fits_default_class,
            launch,
        };
        let own_images = plan.own_images(context);
        plan.arches = plan.find_arches(&own_images);
        plan.type_limits = plan.find_type_limits(context);
        if kind == PoolType::Karpenter {
            plan.gets_efas_by_plugin = template.efa.is_on()
                && plan.fixed_interfaces().is_empty()
                && cluster.device_plugins.efa != Switch::Off
                && context.facts.has(Improvement::PoolEfas);
            plan.images =
                if own_images.is_empty() { plan.published_images(context) } else { own_images };
        }
        plan
    }

    /// Whether its nodes need a role apart from the other pools'. Windows joins differently.
    pub fn has_own_role(&self) -> bool {
        self.pool.role.is_some() || self.pool.launch_template.family().is_windows()
    }

    /// The name of its node class. Auto Mode keeps `default` for itself.
    pub fn class_name(&self) -> &str {
        match (self.kind, self.pool.name.as_str()) {
            (PoolType::Auto, _) if !self.has_own_class => "default",
            (PoolType::Auto, "default") => "eksmith-default",
            (_, name) => name,
        }
    }

    /// The age at which a node is replaced. Auto Mode ends every node within 21 days, its grace
    /// period included.
    pub fn expire_after(&self) -> Duration {
        let grace = self.pool.termination_grace_period.as_ref().and_then(Duration::as_seconds);
        let grace_days = grace.unwrap_or(0).div_ceil(24 * 3600).clamp(7, 20) as u32;
        let usual = Duration::days(if self.kind == PoolType::Auto { 21 - grace_days } else { 30 });
        self.pool.expire_after.clone().unwrap_or(usual)
    }

    /// The interfaces that its class lists. The classic layout needs no list: it is what gets
    /// launched for pods that ask for an EFA.
    pub fn fixed_interfaces(&self) -> &[Interface] {
        let interfaces = &self.launch.interfaces;
        if interfaces.iter().any(|it| it.kind == InterfaceType::Efa) { &[] } else { interfaces }
    }

    /// The typed settings, then the user's own requirements. A default yields to one of those.
    pub fn requirements(&self) -> Vec<Requirement> {
        let pool = &self.pool;
        let is_open =
            |key: &str| pool.requirements.iter().all(|requirement| requirement.key != key);
        let labelled =
            pool.labels.get(CAPACITY_KEY).filter(|_| pool.capacity.is_empty()).map(String::as_str);
        let usual = if pool.launch_template.capacity_reservation.is_some() {
            Capacity::Reserved
        } else {
            Capacity::OnDemand
        };
        let usual = (pool.capacity.is_empty() && is_open(CAPACITY_KEY) && labelled.is_none())
            .then_some(&usual);
        let capacity: BTreeSet<&str> = (pool.capacity.iter().chain(usual))
            .map(|capacity| match capacity {
                Capacity::OnDemand => "on-demand",
                Capacity::Spot => "spot",
                Capacity::Reserved | Capacity::CapacityBlock => "reserved",
            })
            .chain(labelled)
            .collect();
        let arches = self.arches.iter().filter(|_| !pool.arch.is_empty() || is_open(ARCH_KEY));
        let os = pool.os().unwrap_or("linux");

        let typed = [
            Requirement::one_of(ARCH_KEY, arches.map(|arch| arch.as_str())),
            Requirement::one_of(OS_KEY, is_open(OS_KEY).then_some(os)),
            Requirement::one_of(CAPACITY_KEY, capacity),
            Requirement::one_of(TYPE_KEY, &pool.instance_types),
            Requirement::one_of(ZONE_KEY, &self.launch.zones),
        ];
        typed
            .into_iter()
            .chain(self.type_limits.clone())
            .filter(|requirement| !requirement.values.is_empty())
            .chain(pool.requirements.clone())
            .collect()
    }

    fn own_images(&self, context: &mut Context<'_, '_>) -> Vec<ImagePlan> {
        let (path, template) = (context.path.clone(), &self.pool.launch_template);
        let look_up = |source: &String| {
            let (family, variant, source) = (template.family(), Variant::Standard, source.clone());
            let image =
                ImagePlan { family, variant, arch: Arch::Amd64, source, is_own: true, fact: None }
                    .look_up(&path, context.facts);
            let arch = image.fact.as_ref().and_then(|fact| Arch::from_word(&fact.architecture));
            ImagePlan { arch: arch.unwrap_or(image.arch), ..image }
        };
        template.image.iter().flat_map(|image| image.own_sources()).map(look_up).collect()
    }

    fn find_arches(&self, own_images: &[ImagePlan]) -> BTreeSet<Arch> {
        let both = [Arch::Amd64, Arch::Arm64];
        let required =
            self.pool.requirements.iter().find(|requirement| requirement.key == ARCH_KEY);
        let required = both.into_iter().filter(|arch| {
            required.is_some_and(|required| {
                required.values.iter().any(|value| value == arch.as_str())
                    == (required.operator == Operator::In)
            })
        });
        let sources: [BTreeSet<Arch>; 6] = [
            self.pool.arch.iter().copied().collect(),
            self.launch.machines.iter().filter_map(Machine::arch).collect(),
            required.collect(),
            self.pool.labels.get(ARCH_KEY).and_then(|it| Arch::from_word(it)).into_iter().collect(),
            own_images.iter().map(|image| image.arch).collect(),
            required_types(&self.pool).filter_map(|it| Arch::from_word(&it.architecture)).collect(),
        ];
        sources
            .into_iter()
            .find(|arches| !arches.is_empty())
            .unwrap_or_else(|| [Arch::Amd64].into())
    }

    /// One image for each architecture, and for each accelerator that needs its own.
    fn published_images(&self, context: &mut Context<'_, '_>) -> Vec<ImagePlan> {
        let (path, family) = (context.path.clone(), self.pool.launch_template.family());
        let image = self.pool.launch_template.image.clone().unwrap_or_default();
        let named = self
            .launch
            .machines
            .iter()
            .filter_map(|machine| Some((machine.arch()?, machine.accelerator())));
        let mut needs: BTreeSet<(Arch, Option<Accelerator>)> =
            named.filter(|(arch, _)| self.arches.contains(arch)).collect();
        if needs.is_empty() {
            let accelerator = self.accelerators.first().copied();
            needs.extend(self.arches.iter().map(|arch| (*arch, accelerator)));
        }
        let builds: BTreeSet<(Arch, Variant)> = needs
            .into_iter()
            .filter(|_| family != Family::Custom)
            .map(|(arch, accelerator)| {
                (arch, image.variant.unwrap_or_else(|| family.variant_for(accelerator)))
            })
            .collect();
        let look_up = |(arch, variant)| {
            ImagePlan::published(&image, family, variant, arch, &self.version)
                .look_up(&path, context.facts)
        };
        builds.into_iter().map(look_up).collect()
    }
}

/// The catalogue's types that a requirement names, alone or by their family.
fn required_types(pool: &NodePool) -> impl Iterator<Item = InstanceType> {
    let families = ["karpenter.k8s.aws/instance-family", "eks.amazonaws.com/instance-family"];
    let families = families.into_iter().find_map(|key| pool.required(key)).unwrap_or_default();
    let of_families = families.iter().filter_map(|family| {
        catalogue::instance_type_names().find(|name| name.split('.').next() == Some(family))
    });
    let named = pool.required(TYPE_KEY).unwrap_or_default().iter().map(String::as_str);
    named.chain(of_families.map(|name| -> &str { name })).filter_map(catalogue::instance_type)
}

fn accelerators(pool: &NodePool, launch: &LaunchPlan) -> BTreeSet<Accelerator> {
    let mut found: BTreeSet<Accelerator> =
        launch.machines.iter().filter_map(Machine::accelerator).collect();
    let wanted = pool.requirements.iter().filter(|requirement| {
        !matches!(
            requirement.operator,
            Operator::NotIn | Operator::DoesNotExist | Operator::Lt | Operator::Lte
        )
    });
    for requirement in wanted {
        let of_types = |matches: fn(&str, &str) -> bool| {
            let names = catalogue::instance_type_names()
                .filter(move |name| requirement.values.iter().any(|value| matches(name, value)));
            names.filter_map(|name| catalogue::instance_type(name)?.accelerator)
        };
        match requirement.key.rsplit('/').next().unwrap_or_default() {
            "instance-type" => found.extend(of_types(|name, value| name == value)),
            "instance-family" => {
                found.extend(of_types(|name, value| name.split('.').next() == Some(value)))
            }
            "instance-category" => found.extend(of_types(|name, value| {
                name.split(|c: char| c.is_ascii_digit()).next() == Some(value)
            })),
            label if label.starts_with("instance-gpu-") => found.extend([Accelerator::Nvidia]),
            label if label.starts_with("instance-accelerator-") => {
                found.extend([Accelerator::Neuron])
            }
            _ => {}
        }
    }
    found.remove(&Accelerator::Other);
    found
}

/// The zones that its requirements leave; empty if they name none.
fn required_zones(pool: &NodePool, network: &NetworkPlan) -> Vec<String> {
    let requirements = || pool.requirements.iter().filter(|it| it.key == ZONE_KEY);
    if requirements().next().is_none() {
        return Vec::new();
    }
    let mut zones = pool.required(ZONE_KEY).map_or_else(|| network.reachable_zones(), Vec::from);
    zones.retain(|zone| requirements().all(|requirement| requirement.allows(zone)));
    zones
}
