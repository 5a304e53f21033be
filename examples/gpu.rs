//! `gpu.yaml` in Rust: two p5 nodes that talk over EFA, beside a small managed group.

use eksmith::prelude::*;

fn main() -> eksmith::Result<()> {
    let system = NodeGroup::managed("system").instance_type("m6i.large").size(2..=4);
    let gpu = NodeGroup::self_managed("gpu")
        .instance_type("p5.48xlarge")
        .size(2)
        .taint(Taint::no_schedule("nvidia.com/gpu"))
        .launch_template(LaunchTemplate::new().efa(true).volume(Volume::gib(500)));
    Cluster::new("training", "us-west-2", "1.36")
        .control_plane(ControlPlane::new().secrets_encryption(true))
        .with(system)
        .with(gpu)
        .run()
}
