use eksmith::prelude::*;

fn cluster() -> Cluster {
    // Run `eksmith deploy` and kubectl from a network that reaches the VPC.
    let endpoint = Endpoint::new().public(false).private(true);
    Cluster::new("{{ name }}", "{{ region }}", "1.36")
        .network(Network::new().nat(Nat::None).endpoints(true))
        .control_plane(ControlPlane::new().endpoint(endpoint))
        .with(NodeGroup::managed("workers").size(2..=4))
}
