use eksmith::prelude::*;

fn cluster() -> Cluster {
    // Karpenter itself runs here.
    let system = NodeGroup::managed("system")
        .instance_type("m6i.large")
        .size(2);
    let pool = NodePool::new("default")
        .capacity([Capacity::Spot, Capacity::OnDemand])
        .limit("cpu", 1000);
    Cluster::new("{{ name }}", "{{ region }}", "1.36")
        .with(system)
        .with(Karpenter::new("1.14.1"))
        .with(pool)
}
