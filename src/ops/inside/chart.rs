//! Renders, installs, upgrades and removes Helm releases.

use std::collections::BTreeSet;
use std::path::{Component, Path};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use eksmith_constructs::assembly::{Action, ChartSource, Release, Step, StepRole};
use serde_json::{Value as Json, json};

use super::adoption::Adoption;
use super::prune::{Guard, Pruning};
use super::readiness::{Located, unready, wait_until_ready};
use crate::clients::kube::Kube;
use crate::clients::kube::api::escape;
use crate::clients::kube::helm::Helm;
use crate::clients::kube::lease::exclusively;
use crate::clients::kube::object::{Key, MARK, digest, name, yaml_safe_json};
use crate::clients::kube::release::{DIGEST_LABEL, ReleaseId, Revision};
use crate::clients::kube::seen::list_all;
use crate::clients::kube::task::Task;
use crate::json::text;
use crate::live::Ownership;
use crate::words::summary;

const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
const WEBHOOK_LIMIT: Duration = Duration::from_secs(5 * 60);

/// A release, with its deploy-time values in place.
pub(super) struct Chart<'a> {
    kube: &'a Kube,
    release: &'a Release,
    id: ReleaseId,
    values: Json,
    digest: String,
}

/// How an installation treats the objects that leave the release, and those that join it.
pub(super) struct Neighbours<'a> {
    pub pruning: Pruning<'a>,
    pub adoption: Adoption<'a>,
    pub guard: Guard<'a>,
}

impl<'a> Chart<'a> {
    pub fn new(kube: &'a Kube, release: &'a Release, values: Json) -> Self {
        let digest = digest(kube.endpoint(), &json!([release.source, values]));
        Self { kube, release, id: release.into(), values, digest }
    }

    pub async fn is_current(&self) -> Result<bool> {
        Ok(self.id.latest(self.kube).await?.is_some_and(|latest| self.matches(&latest)))
    }

    fn matches(&self, revision: &Revision) -> bool {
        revision.status() == "deployed" && revision.label(DIGEST_LABEL) == self.digest
    }

    /// The latest revision. It fails on a release that someone else installed.
    pub async fn own_latest(&self) -> Result<Option<Revision>> {
        let latest = self.id.latest(self.kube).await?;
        ensure!(
            latest.as_ref().is_none_or(|it| Ownership::of_release(it) == Ownership::Made),
            "{} exists, and eksmith did not install it; deploy again for a plan that takes it \
             over, give this chart another name, or set `managedBy: external`",
            self.id
        );
        Ok(latest)
    }

    /// The objects that it makes, as far as Helm can tell without reading any from the cluster.
    pub async fn render(&self, task: Task<'_>) -> Result<Vec<Json>> {
        let manifest = self.template(&Helm::new(task).await?, &[]).await?;
        self.id.parse(self.kube, &manifest).await
    }

    async fn template(&self, helm: &Helm<'_>, more: &[&str]) -> Result<String> {
        let (version, kinds) = self.kube.capabilities().await?;
        let mut flags = vec!["--no-hooks".to_owned(), format!("--kube-version={version}")];
        flags.extend(more.iter().map(|&flag| flag.to_owned()));
        flags.extend(kinds.iter().map(|kind| format!("--api-versions={kind}")));
        flags.extend(self.id.latest(self.kube).await?.map(|_| "--is-upgrade".to_owned()));
        self.run(helm, "template", flags).await
    }

    /// Helm 3 leaves alone a CRD of `crds/` that exists, and Helm 4 writes over it, even over one
    /// of EKS's. Where there is such a one, this makes the others, and says that Helm must not.
    async fn make_crds_itself(&self, task: Task<'_>, helm: &Helm<'_>) -> Result<bool> {
        if helm.major_version < 4 || self.id.latest(self.kube).await?.is_some() {
            return Ok(false);
        }
        // A chart may render only against the cluster. If it is broken, the installation says so.
        let Ok(crds) = self.folder_of_crds(helm).await else { return Ok(false) };
        let mut absent = Vec::new();
        for crd in &crds {
            let (key, path) = (Key::of(crd), format!("{CRDS}/{}", escape(name(crd))));
            if self.kube.get(&path).await?.is_none() {
                absent.push((crd, Located { key, path }));
            }
        }
        if absent.len() == crds.len() {
            return Ok(false);
        }
        for (crd, Located { key, .. }) in &absent {
            self.kube.create(CRDS, crd).await.with_context(|| format!("cannot create {key}"))?;
        }
        wait_until_ready(task, absent.into_iter().map(|it| it.1).collect()).await.map(|()| true)
    }

    /// The CRDs in the chart's `crds/`, which come before its templates.
    async fn folder_of_crds(&self, helm: &Helm<'_>) -> Result<Vec<Json>> {
        let manifest = self.template(helm, &["--include-crds"]).await?;
        let is_a_template =
            |line: &&str| line.starts_with("# Source: ") && line.contains("/templates/");
        let folder = Vec::from_iter(manifest.lines().take_while(|line| !is_a_template(line)));
        let mut crds = self.id.parse(self.kube, &folder.join("\n")).await?;
        crds.retain(|object| Key::of(object).is_crd());
        Ok(crds)
    }

    /// Applies those that are the chart's own, whether or not they exist.
    async fn upgrade_crds(&self, task: Task<'_>, helm: &Helm<'_>) -> Result<()> {
        let mut applied = Vec::new();
        let mut crds = self.folder_of_crds(helm).await?;
        crds.retain(|crd| self.release.foreign_crds.iter().all(|foreign| foreign != name(crd)));
        for crd in crds {
            let (key, path) = (Key::of(&crd), format!("{CRDS}/{}", escape(name(&crd))));
            let result = self.kube.apply_as_helm(&path, &crd).await;
            result.with_context(|| format!("cannot apply {key}"))?;
            applied.push(Located { key, path });
        }
        wait_until_ready(task, applied).await
    }

    /// Installs or upgrades it, and says which objects it kept though it no longer renders them.
    pub async fn install(&self, task: Task<'_>, others: &Neighbours<'_>) -> Result<Vec<String>> {
        exclusively(task, &self.id.to_string(), async {
            self.clear_interruption(task).await?;
            if self.is_current().await? {
                return Ok(Vec::new());
            }
            let helm = Helm::new(task).await?;
            (task.progress)(&format!("installing {}", self.id));
            // A chart beside this one may have registered a webhook whose pods are still starting.
            let mut wait = task.within(WEBHOOK_LIMIT).wait_for("a webhook to answer");
            let (mut kept, mut has_adopted) = (Vec::new(), false);
            let error = loop {
                let Err(error) = self.upgrade(&helm, others, &mut kept).await else {
                    return Ok(kept);
                };
                let said = error.to_string();
                if said.contains("cannot be imported into the current release") && !has_adopted {
                    others.adoption.hand_to(&self.id, &self.render(task).await?).await?;
                    has_adopted = true;
                } else if !said.contains("failed calling webhook")
                    || wait.pause(said).await.is_err()
                {
                    break error;
                }
            };
            // Helm says only that it timed out.
            match self.unready().await {
                Ok(reasons) if !reasons.is_empty() && !error.is::<eksmith::Error>() => {
                    Err(anyhow!("{error}\n{}", summary(&reasons)))
                }
                _ => Err(error),
            }
        })
        .await
    }

    /// Helm refuses to touch a release that a run left in between. Its objects stay as they are.
    async fn clear_interruption(&self, task: Task<'_>) -> Result<()> {
        let mut wait = task.wait_for("an interrupted Helm operation to be cleared");
        while let Some(latest) = self.own_latest().await? {
            match latest.status() {
                // Installing the same again runs the hooks that the first attempt did not reach.
                "pending-install" if latest.label(DIGEST_LABEL) == self.digest => {
                    latest.forget(self.kube).await?;
                }
                "pending-upgrade" | "pending-rollback" => latest.forget(self.kube).await?,
                "pending-install" | "uninstalling" => latest.fail(self.kube).await?,
                _ => break,
            }
            wait.pause(format!("the release was {}", latest.status())).await?;
        }
        Ok(())
    }

    async fn upgrade(
        &self,
        helm: &Helm<'_>,
        others: &Neighbours<'_>,
        kept: &mut Vec<String>,
    ) -> Result<()> {
        let mut flags =
            ["--install", "--create-namespace", "--reset-values"].map(String::from).to_vec();
        flags.extend([
            format!("--labels={MARK}=true,{DIGEST_LABEL}={}", self.digest),
            helm.timeout(),
        ]);
        if helm.major_version >= 4 {
            // Helm would otherwise apply as the last revision did, and Helm 3's way cannot be forced.
            flags.extend(["--server-side=true", "--force-conflicts"].map(String::from));
        }
        let upgrades_crds = self.release.upgrade_crds || !self.release.foreign_crds.is_empty();
        let has_its_crds = match upgrades_crds {
            true => self.upgrade_crds(others.pruning.task, helm).await.map(|()| true)?,
            false => self.make_crds_itself(others.pruning.task, helm).await?,
        };
        flags.extend(has_its_crds.then(|| "--skip-crds".to_owned()));
        let with =
            |more: &[&str]| flags.iter().cloned().chain(more.iter().map(|&it| it.into())).collect();

        // The plan lacked the values of this deploy, and what the chart looks up in the cluster.
        let mut leaving = self.id.objects(self.kube).await?;
        if !leaving.is_empty() {
            let rehearsal =
                self.run(helm, "upgrade", with(&["--dry-run=server", "--output=json"])).await?;
            // A chart from a registry is announced first.
            let release =
                rehearsal.lines().find_map(|line| serde_json::from_str::<Json>(line).ok());
            let release = release.context("cannot read what `helm upgrade --dry-run` printed")?;
            let staying = self.id.parse(self.kube, text(&release["manifest"])).await?;
            let staying: BTreeSet<_> = staying.iter().map(Key::of).collect();
            leaving.retain(|object| !staying.contains(&Key::of(object)));
            kept.extend(others.pruning.shield(&self.id, &leaving, others.guard).await?);
        }
        self.run(helm, "upgrade", with(&["--wait"])).await.map(drop)
    }

    /// Runs a command on the chart. The values go through a pipe, as they may hold secrets.
    async fn run(&self, helm: &Helm<'_>, verb: &str, mut flags: Vec<String>) -> Result<String> {
        let chart = match &self.release.source {
            ChartSource::Remote { chart, repository, version } => {
                flags.extend(repository.iter().map(|url| format!("--repo={url}")));
                flags.extend(version.iter().map(|version| format!("--version={version}")));
                chart
            }
            ChartSource::Folder { files, .. } => {
                for (name, contents) in files {
                    let inside =
                        Path::new(name).components().all(|c| matches!(c, Component::Normal(_)));
                    ensure!(inside, "the chart's file {name} is outside its folder");
                    helm.write(&format!("unpacked/{name}"), contents)?;
                }
                "./unpacked"
            }
        };
        flags.push(format!("--namespace={}", self.id.namespace));
        let mut arguments = vec![verb, "--values=-"];
        arguments.extend(flags.iter().map(String::as_str).chain(["--", &self.id.name, chart]));
        helm.run(&arguments, &yaml_safe_json(&self.values)).await
    }

    async fn unready(&self) -> Result<Vec<String>> {
        let mut objects = Vec::new();
        for object in self.id.objects(self.kube).await? {
            let key = Key::of(&object);
            let resource = self.kube.resource(text(&object["apiVersion"]), &key.kind).await?;
            objects.extend(resource.map(|resource| Located { path: resource.path(&key), key }));
        }
        Ok(unready(self.kube, objects).await?.into_iter().map(|(_, reason)| reason).collect())
    }
}

/// Whether it is Karpenter's controller, without which pools and classes can never be deleted.
pub(super) fn is_karpenter(step: &Step) -> bool {
    let Action::Chart(release) = &step.action else { return false };
    // Someone may have installed it as a chart of their own.
    let is_upstream = matches!(&release.source, ChartSource::Remote { chart, .. } if chart.rsplit('/').next() == Some("karpenter"));
    step.role == StepRole::Karpenter || is_upstream
}

/// Whether a release exists, and eksmith installed it.
pub(super) async fn is_ours(kube: &Kube, release: &ReleaseId) -> Result<bool> {
    Ok(release.latest(kube).await?.is_some_and(|it| Ownership::of_release(&it) == Ownership::Made))
}

/// Fails if Karpenter still has classes to finalize.
pub(super) async fn check_nothing_is_stranded(kube: &Kube, release: &ReleaseId) -> Result<()> {
    let classes = list_all(kube, "karpenter.k8s.aws", "EC2NodeClass", "").await?;
    let names: Vec<_> = classes.iter().map(|seen| seen.key.to_string()).collect();
    ensure!(
        names.is_empty(),
        "uninstalling {release} would strand {}; delete those first, or keep the release with \
         `managedBy: external`",
        summary(&names)
    );
    Ok(())
}

/// Uninstalls a release, unless someone else installed it, and says what it kept.
pub(super) async fn uninstall(pruning: &Pruning<'_>, release: &ReleaseId) -> Result<Vec<String>> {
    let (task, kube) = (pruning.task, pruning.task.kube);
    match release.latest(kube).await? {
        None => return Ok(Vec::new()),
        Some(latest) if Ownership::of_release(&latest) == Ownership::Made => {}
        Some(_) => return Ok(vec![format!("kept {release}, as eksmith did not install it")]),
    }
    exclusively(task, &release.to_string(), async {
        if release.latest(kube).await?.is_none() {
            return Ok(Vec::new());
        }
        // The plan showed all of these.
        let kept = pruning.shield(release, &release.objects(kube).await?, &|_, _| Ok(())).await?;
        (task.progress)(&format!("uninstalling {release}"));
        let helm = Helm::new(task).await?;
        let (namespace, timeout) = (format!("--namespace={}", release.namespace), helm.timeout());
        helm.run(&["uninstall", "--wait", &namespace, &timeout, "--", &release.name], "").await?;
        Ok(kept)
    })
    .await
}
