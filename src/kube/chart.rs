//! Installs, upgrades and removes Helm releases.

use std::path::{Component, Path};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use eksmith_constructs::assembly::{Action, ChartSource, Release};
use serde_json::{Value as Json, json};

use super::api::escape;
use super::helm::Helm;
use super::inventory::Inventory;
use super::lease::exclusively;
use super::object::{Key, MARK, digest, name, summary, text, yaml_safe_json};
use super::prune::{Seen, instances, list_all};
use super::readiness::{Located, unready};
use super::record::Record;
use super::task::Task;
use super::{Kube, Outputs, fill};

const WEBHOOK_LIMIT: Duration = Duration::from_secs(5 * 60);

/// The label on each revision that says which chart and values it was made from.
const DIGEST_LABEL: &str = "eksmith/digest";

/// A release, with its deploy-time values in place.
pub(super) struct Chart<'a> {
    kube: &'a Kube,
    release: &'a Release,
    values: Json,
    digest: String,
}

impl<'a> Chart<'a> {
    pub fn new(kube: &'a Kube, release: &'a Release, outputs: &Outputs) -> Result<Self> {
        let values = fill(&release.values, &release.substitutions, outputs)?;
        let digest = digest(kube.endpoint(), &json!([release.source, values]));
        Ok(Self { kube, release, values, digest })
    }

    pub async fn is_current(&self) -> Result<bool> {
        let latest = Revision::latest(self.kube, self.release).await?;
        Ok(latest.is_some_and(|latest| self.matches(&latest)))
    }

    fn matches(&self, revision: &Revision) -> bool {
        revision.status() == "deployed" && revision.label(DIGEST_LABEL) == self.digest
    }

    pub async fn apply(
        &self,
        task: Task<'_>,
        inventory: &Inventory,
        mut record: Record,
    ) -> Result<bool> {
        let is_current = self.latest().await?.is_some_and(|latest| self.matches(&latest));
        // Two releases cannot share cluster-wide objects, so here the old one must go first.
        if let Some(Action::Chart(old)) = inventory.get(&record.name).map(|old| old.step.action)
            && !is_same_release(&old, self.release)
        {
            uninstall_if_ours(task, &old).await?;
        }
        record.values = self.release.values.clone();
        if !is_current {
            inventory.write(&record).await?;
            exclusively(task, &subject(self.release), self.install(task)).await?;
        }
        inventory.write(&Record { done: true, ..record }).await?;
        Ok(!is_current)
    }

    async fn latest(&self) -> Result<Option<Revision>> {
        let latest = Revision::latest(self.kube, self.release).await?;
        ensure!(
            latest.as_ref().is_none_or(Revision::is_ours),
            "{} exists, and eksmith did not install it; uninstall it, give this chart another \
             name, or set `managedBy: external`",
            subject(self.release)
        );
        Ok(latest)
    }

    async fn install(&self, task: Task<'_>) -> Result<()> {
        let helm = Helm::new(task).await?;
        // Helm refuses to touch a release that an interrupted run left in between.
        let mut wait = task.wait_for("an interrupted Helm operation to be cleared");
        while let Some(latest) = self.latest().await? {
            match latest.status() {
                _ if self.matches(&latest) => return Ok(()),
                "pending-install" | "uninstalling" => uninstall(task, &helm, self.release).await?,
                "pending-upgrade" | "pending-rollback" => {
                    self.kube.delete(&latest.path, &latest.secret).await?;
                }
                _ => break,
            }
            wait.pause(format!("the release was {}", latest.status())).await?;
        }

        let Release { release, namespace, source, .. } = self.release;
        helm.write("values.json", yaml_safe_json(&self.values).as_bytes())?;
        let mut flags = vec![
            format!("--namespace={namespace}"),
            format!("--labels={MARK}=true,{DIGEST_LABEL}={}", self.digest),
            helm.timeout(),
        ];
        let chart = match source {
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
        let mut arguments = vec!["upgrade", "--install", "--create-namespace", "--wait"];
        arguments.extend(["--reset-values", "--values=values.json"]);
        arguments.extend((helm.major_version >= 4).then_some("--force-conflicts"));
        arguments.extend(flags.iter().map(String::as_str));
        arguments.extend(["--", release, chart]);

        (task.progress)(&format!("installing {}", subject(self.release)));
        // A chart beside this one may have registered a webhook whose pods are still starting.
        let mut wait = task.within(WEBHOOK_LIMIT).wait_for("a webhook to answer");
        let error = loop {
            let Err(error) = helm.run(&arguments).await else { return Ok(()) };
            let said = error.to_string();
            if !said.contains("failed calling webhook") || wait.pause(said).await.is_err() {
                break error;
            }
        };
        // Helm says only that it timed out.
        match self.unready(&helm).await {
            Ok(reasons) if !reasons.is_empty() => Err(anyhow!("{error}\n{}", summary(&reasons))),
            _ => Err(error),
        }
    }

    async fn unready(&self, helm: &Helm<'_>) -> Result<Vec<String>> {
        let mut objects = Vec::new();
        for object in rendered(helm, self.release).await? {
            let mut key = Key::of(&object);
            if let Some(resource) =
                self.kube.resource(text(&object["apiVersion"]), &key.kind).await?
            {
                if resource.namespaced && object["metadata"]["namespace"].is_null() {
                    key.namespace = Some(self.release.namespace.clone());
                }
                objects.push(Located { path: resource.path(&key), key });
            }
        }
        Ok(unready(self.kube, objects).await?.into_iter().map(|(_, reason)| reason).collect())
    }
}

pub(super) fn is_same_release(a: &Release, b: &Release) -> bool {
    (&a.release, &a.namespace) == (&b.release, &b.namespace)
}

/// Whether it is Karpenter's controller, without which pools and classes can never be deleted.
pub(super) fn is_karpenter(release: &Release) -> bool {
    release.release == "karpenter"
}

/// Uninstalls a release for good. Says so if it keeps one that eksmith did not install.
pub(super) async fn remove(task: Task<'_>, release: &Release) -> Result<Option<String>> {
    if is_karpenter(release) {
        let classes = list_all(task.kube, "karpenter.k8s.aws", "EC2NodeClass", "").await?;
        refuse_if_any(release, "strand", &classes)?;
    }
    uninstall_if_ours(task, release).await
}

async fn uninstall_if_ours(task: Task<'_>, release: &Release) -> Result<Option<String>> {
    let subject = subject(release);
    match Revision::latest(task.kube, release).await? {
        None => return Ok(None),
        Some(latest) if latest.is_ours() => {}
        Some(_) => return Ok(Some(format!("kept {subject}, as eksmith did not install it"))),
    }
    let work = async {
        if Revision::latest(task.kube, release).await?.is_some() {
            uninstall(task, &Helm::new(task).await?, release).await?;
        }
        Ok(None)
    };
    exclusively(task, &subject, work).await
}

async fn uninstall(task: Task<'_>, helm: &Helm<'_>, release: &Release) -> Result<()> {
    refuse_if_any(release, "delete", &custom_objects(task.kube, helm, release).await?)?;
    (task.progress)(&format!("uninstalling {}", subject(release)));
    let (namespace, timeout) = (format!("--namespace={}", release.namespace), helm.timeout());
    helm.run(&["uninstall", "--wait", &namespace, &timeout, "--", &release.release]).await.map(drop)
}

fn refuse_if_any(release: &Release, harm: &str, victims: &[Seen]) -> Result<()> {
    let names: Vec<_> = victims.iter().map(|seen| seen.key.to_string()).collect();
    ensure!(
        names.is_empty(),
        "uninstalling {} would {harm} {}; delete those first, or keep the release with \
         `managedBy: external`",
        subject(release),
        summary(&names)
    );
    Ok(())
}

/// The objects outside a release that would go with its CRDs.
async fn custom_objects(kube: &Kube, helm: &Helm<'_>, release: &Release) -> Result<Vec<Seen>> {
    let mut found = Vec::new();
    for object in rendered(helm, release).await? {
        let is_kept = object["metadata"]["annotations"]["helm.sh/resource-policy"] == "keep";
        if Key::of(&object).is_crd() && !is_kept {
            found.extend(instances(kube, &object).await?);
        }
    }
    found.retain(|seen| {
        seen.live["metadata"]["annotations"]["meta.helm.sh/release-name"] != release.release
    });
    Ok(found)
}

/// The objects of a release's latest revision.
async fn rendered(helm: &Helm<'_>, release: &Release) -> Result<Vec<Json>> {
    let namespace = format!("--namespace={}", release.namespace);
    let manifest = helm.run(&["get", "manifest", &namespace, "--", &release.release]).await?;
    // Helm forgives YAML that a strict reader does not, such as a key given twice.
    let documents = manifest.split("\n---\n").map(serde_saphyr::from_str::<Json>);
    Ok(documents.flatten().filter(Json::is_object).collect())
}

fn subject(release: &Release) -> String {
    format!("the Helm release {}/{}", release.namespace, release.release)
}

/// The Secret in which Helm keeps one revision of a release.
struct Revision {
    path: String,
    secret: Json,
}

impl Revision {
    async fn latest(kube: &Kube, release: &Release) -> Result<Option<Self>> {
        let secrets = format!("/api/v1/namespaces/{}/secrets", escape(&release.namespace));
        let selector = format!("owner=helm,name={}", release.release);
        let all = kube.list_metadata(&secrets, &[("labelSelector", &selector)]).await;
        let all = all.with_context(|| format!("cannot look for {}", subject(release)))?;
        let all = all
            .into_iter()
            .map(|secret| Self { path: format!("{secrets}/{}", name(&secret)), secret });
        let latest = all.max_by_key(|revision| revision.label("version").parse::<u64>().ok());
        Ok(latest.filter(|latest| latest.status() != "uninstalled"))
    }

    fn label(&self, name: &str) -> &str {
        text(&self.secret["metadata"]["labels"][name])
    }

    fn status(&self) -> &str {
        self.label("status")
    }

    /// Helm carries a release's labels from each revision to the next.
    fn is_ours(&self) -> bool {
        self.label(MARK) == "true"
    }
}
