//! Elastic Fabric Adapters: which interface goes on which network card.

use crate::model::catalogue::InstanceType;
use crate::spec::{Efa, EfaLayout};

/// The label of nodes with an EFA, by which the device plugin finds them.
pub(crate) const EFA_LABEL: &str = "eksmith/efa";

/// What a pod asks for in order to get an EFA.
pub(crate) const EFA_RESOURCE: &str = "vpc.amazonaws.com/efa";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interface {
    pub card: u32,
    /// Counted on each card anew.
    pub device: u32,
    pub kind: InterfaceType,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum InterfaceType {
    Ena,
    Efa,
    EfaOnly,
}

impl Interface {
    pub const PRIMARY: Self = Self { card: 0, device: 0, kind: InterfaceType::Ena };
}

impl InterfaceType {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ena => "interface",
            Self::Efa => "efa",
            Self::EfaOnly => "efa-only",
        }
    }
}

/// Every interface of an instance, the primary one first. A card that cannot take the layout's
/// kind of EFA takes the other kind.
pub(crate) fn layout(efa: &Efa, machine: &InstanceType) -> Vec<Interface> {
    let efas = (0..).zip(&machine.cards).filter_map(|(card, limits)| {
        // The primary interface must carry IP traffic, so on its card `efa-only` is a second one.
        let takes_efa_only = limits.efa_only && (card > 0 || limits.interfaces > 1);
        let prefers_efa_only = efa.layout == EfaLayout::EfaOnly || !limits.efa;
        if takes_efa_only && prefers_efa_only {
            Some(Interface { card, device: u32::from(card == 0), kind: InterfaceType::EfaOnly })
        } else {
            let device = u32::from(card > 0 && limits.interfaces > 1);
            limits.efa.then_some(Interface { card, device, kind: InterfaceType::Efa })
        }
    });
    let count = efa.count.map_or(machine.efas, |count| count.min(machine.efas));
    let mut interfaces: Vec<Interface> = efas.take(count as usize).collect();
    if interfaces.first().is_none_or(|first| (first.card, first.device) != (0, 0)) {
        interfaces.insert(0, Interface::PRIMARY);
    }
    interfaces
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::model::catalogue;

    fn laid_out(name: &str, kind: EfaLayout) -> Vec<(u32, u32, &'static str)> {
        let interfaces = layout(&Efa::new().layout(kind), &catalogue::instance_type(name).unwrap());
        interfaces.iter().map(|i| (i.card, i.device, i.kind.as_str())).collect()
    }

    #[test]
    fn p5_follows_both_documented_layouts() {
        let newer = laid_out("p5.48xlarge", EfaLayout::EfaOnly);
        assert_eq!(newer[..3], [(0, 0, "interface"), (0, 1, "efa-only"), (1, 0, "efa-only")]);
        let classic = laid_out("p5.48xlarge", EfaLayout::Classic);
        assert_eq!(classic[..3], [(0, 0, "efa"), (1, 1, "efa"), (2, 1, "efa")]);
        assert_eq!((newer.len(), classic.len()), (33, 32));
    }

    #[test]
    fn a_first_card_without_efa_gets_only_the_primary_interface() {
        let interfaces = laid_out("p6-b300.48xlarge", EfaLayout::EfaOnly);
        assert_eq!(interfaces[..2], [(0, 0, "interface"), (1, 0, "efa-only")]);
        assert_eq!(interfaces.len(), 17);
    }

    #[test]
    fn every_type_gets_all_its_efas_within_each_cards_limits() {
        let mut checked = 0;
        for name in catalogue::instance_type_names() {
            let machine = catalogue::instance_type(name).unwrap();
            for kind in
                [EfaLayout::EfaOnly, EfaLayout::Classic].into_iter().filter(|_| machine.efas > 0)
            {
                let interfaces = layout(&Efa::new().layout(kind), &machine);
                let efa_cards: Vec<u32> = interfaces
                    .iter()
                    .filter(|i| i.kind != InterfaceType::Ena)
                    .map(|i| i.card)
                    .collect();
                assert_eq!(efa_cards.len(), machine.efas as usize, "{name} {kind}");
                assert_eq!(BTreeSet::from_iter(&efa_cards).len(), efa_cards.len(), "{name} {kind}");
                assert_ne!(interfaces[0].kind, InterfaceType::EfaOnly, "{name} {kind}");
                for interface in &interfaces {
                    let card = machine.cards[interface.card as usize];
                    assert!(interface.device < card.interfaces, "{name} {kind} {interface:?}");
                    assert!(card.efa || interface.kind != InterfaceType::Efa, "{name} {kind}");
                    assert!(
                        card.efa_only || interface.kind != InterfaceType::EfaOnly,
                        "{name} {kind}"
                    );
                }
                checked += 1;
            }
        }
        assert!(checked > 600, "only {checked} layouts");
    }
}
