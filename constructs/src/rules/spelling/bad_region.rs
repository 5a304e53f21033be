use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// `region` does not have the shape of a region's name.
    ///
    /// Any name of that shape is taken, so that a new region needs no new release.
    ///
    /// ```yaml
    /// region: us-west-2a
    /// ```
    ///
    /// Name the region here, and its zones under `network.zones`.
    ///
    /// ```yaml
    /// region: us-west-2
    /// ```
    Error "bad-region",
    check: check,
    example_fails_at: "region",
    fires: [
        "region: us-west2, network.zones: [us-west-2a, us-west-2b]",
        "region: US-WEST-2",
        "region: ''",
    ],
    passes: [
        "region: us-gov-west-1",
        "region: eusc-de-east-1",
    ],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    let region = &subject.cluster.region;
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|it| it.is_ascii_lowercase());
    let is_region = region.rsplit_once('-').is_some_and(|(area, number)| {
        area.contains('-') && area.split('-').all(is_word) && text::is_digits(number)
    });
    if !is_region {
        let cause = format!("`{region}` is not the name of a region");
        found.add("region".into(), cause, "write it as in `us-west-2`");
    }
}
