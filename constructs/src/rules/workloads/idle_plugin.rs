use crate::rules::prelude::*;

pub(super) const RULE: Rule = rule! {
    /// A device plugin has settings, and is not installed.
    ///
    /// No node needs it, or their image has it built in, as Bottlerocket and Auto Mode have NVIDIA's.
    ///
    /// ```yaml
    /// nodeGroups: {gpu: {instanceTypes: [g6.xlarge]}}
    /// devicePlugins: {nvidia: {values: {migStrategy: mixed}}}
    /// ```
    ///
    /// Remove them. Bottlerocket's plugin is set under `bottlerocket.kubelet-device-plugins`.
    ///
    /// ```yaml
    /// nodeGroups: {gpu: {instanceTypes: [g6.xlarge], launchTemplate: {image: {family: al2023}}}}
    /// devicePlugins: {nvidia: {values: {migStrategy: mixed}}}
    /// ```
    Warning "idle-plugin",
    check: check,
    example_fails_at: "devicePlugins.nvidia",
    passes: ["devicePlugins.efa: false, group: {}",],
};

fn check(subject: &Subject<'_>, found: &mut Findings<'_>) {
    let plugins = &subject.cluster.device_plugins;
    for (key, plugin) in
        [("efa", &plugins.efa), ("neuron", &plugins.neuron), ("nvidia", &plugins.nvidia)]
    {
        let path = Path::from("devicePlugins").key(key);
        if plugin.is_on() && subject.assembly.steps.values().all(|step| step.path != path) {
            let cause = "this plugin is not installed: no node needs it, or their image has it";
            found.add(path, cause, "remove these settings");
        }
    }
}
