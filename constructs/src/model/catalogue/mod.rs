//! Built-in facts about AWS.
//!
//! The first lines of each generated table state its task, its source and its date.

mod bottlerocket;
mod instance_type;
mod kubelet;
mod line;
mod permissions;
mod referent;
pub mod reply;
mod resource_type;
mod table;

pub(crate) use bottlerocket::BOTTLEROCKET;
pub use instance_type::*;
pub(crate) use kubelet::KUBELET;
pub use permissions::{HandlerActions, handler_actions, resource_kinds};
pub use referent::Referent;
pub(crate) use resource_type::absent_types;
pub use resource_type::{ResourceType, resource_type, resource_type_names};
pub(crate) use table::Table;

const INSTANCE_TYPES: Table = Table(include_str!("instance_types.txt"));

/// The instance type called `name`, unless it is newer than this release or does not exist.
pub fn instance_type(name: &str) -> Option<InstanceType> {
    InstanceType::from_line(INSTANCE_TYPES.get(name)?)
}

/// The name of every instance type in the catalogue, sorted.
pub fn instance_type_names() -> impl Iterator<Item = &'static str> {
    INSTANCE_TYPES.keys()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn known(name: &str) -> InstanceType {
        instance_type(name).unwrap_or_else(|| panic!("{name} is not in the catalogue"))
    }

    #[test]
    fn every_type_is_found_and_written_back_as_it_was_read() {
        assert!(instance_type_names().count() > 1000);
        for name in instance_type_names() {
            assert_eq!(Some(known(name).to_line().as_str()), INSTANCE_TYPES.get(name));
        }
    }

    #[test]
    fn cards_are_not_efas() {
        let efa_cards = |name| known(name).cards.iter().map(|card| card.efa).collect::<Vec<_>>();
        assert_eq!((known("p5.48xlarge").efas, efa_cards("p5.48xlarge")), (32, vec![true; 32]));
        assert_eq!(known("p6-b300.48xlarge").efas, 16);
        assert_eq!(efa_cards("p6-b300.48xlarge"), [vec![false], vec![true; 16]].concat());
        assert_eq!((known("i7ie.48xlarge").efas, known("i7ie.48xlarge").cards.len()), (1, 2));
        assert!(known("hpc6id.32xlarge").cards.iter().all(|card| card.interfaces == 1));
    }

    #[test]
    fn accelerators_are_known_however_ec2_describes_them() {
        for (name, accelerator) in [
            ("m6i.large", None),
            ("g6f.large", Some(Accelerator::Nvidia)),
            ("inf1.xlarge", Some(Accelerator::Neuron)),
            ("trn2u.48xlarge", Some(Accelerator::Neuron)),
            ("trn3.48xlarge", Some(Accelerator::Neuron)),
            ("dl2q.24xlarge", Some(Accelerator::Other)),
            ("f2.6xlarge", Some(Accelerator::Other)),
        ] {
            assert_eq!(known(name).accelerator, accelerator, "{name}");
        }
    }

    #[test]
    fn only_whole_gpus_are_counted() {
        let names = ["p5.48xlarge", "g6f.large", "trn3.48xlarge"];
        assert_eq!(names.map(|name| known(name).gpus), [8, 0, 0]);
    }

    #[test]
    fn metal_xen_and_macs_are_told_apart() {
        assert!(known("m6i.metal").nitro && known("m6i.metal").bare_metal);
        let old = known("t2.micro");
        assert_eq!((old.nitro, &*old.architecture, old.ena), (false, "x86_64", Ena::Unsupported));
        assert_eq!(known("mac2.metal").architecture, "arm64_mac");
    }
}
