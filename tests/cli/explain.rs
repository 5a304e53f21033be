//! `explain`.

use crate::support::{Project, Run};

#[test]
fn the_rule_that_a_diagnostic_names_has_a_page() {
    let project = Project::example("gpu");
    project.edit("eksmith.yaml", "p5.48xlarge", "m6i.large");
    project.eksmith(&["check"]).fails().says("efa-support");
    let page = project.eksmith(&["explain", "efa-support"]).succeeds().stdout;
    assert!(page.starts_with("# efa-support\n"), "{page}");
    assert_eq!(page.matches("```yaml").count(), 2, "a failing example and a mended one: {page}");
    project.eksmith(&["explain"]).succeeds().says("  efa-support  ");
}

#[test]
fn a_misspelt_rule_gets_the_nearest_name() {
    Project::empty()
        .eksmith(&["explain", "efa-suport"])
        .fails()
        .says("did you mean `efa-support`?");
}
