use eksmith::prelude::*;

fn cluster() -> Cluster {
    Cluster::new("{{ name }}", "{{ region }}", "1.36").auto_mode(true)
}
