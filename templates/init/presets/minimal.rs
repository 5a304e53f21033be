use eksmith::prelude::*;

fn cluster() -> Cluster {
    Cluster::new("{{ name }}", "{{ region }}", "1.36")
        .with(NodeGroup::managed("workers").size(2..=4))
}
