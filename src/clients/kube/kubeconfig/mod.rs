//! Adds a cluster to the user's kubeconfig, and takes it out again.

mod comments;
mod file;
mod splice;

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};
use eksmith_constructs::yaml;
use serde_json::{Value as Json, json};

use crate::json::{items, text};

const CURRENT: &str = "current-context";

/// A cluster, its user, and the context that joins them.
pub struct Entry {
    /// The name of both the cluster and the user.
    pub name: String,
    pub context: String,
    pub server: String,
    pub authority: String,
    pub exec: Json,
}

impl Entry {
    /// A whole kubeconfig with nothing else in it.
    pub fn alone(&self) -> Result<String> {
        let mut config = json!({});
        self.add_to(&mut config)?;
        config[CURRENT] = self.context.as_str().into();
        Ok(yaml::document(&config))
    }

    /// Keeps what the user added to an earlier entry, such as a namespace or a proxy.
    fn add_to(&self, config: &mut Json) -> Result<()> {
        for (key, value) in [("apiVersion", "v1"), ("kind", "Config")] {
            if config[key].is_null() {
                config[key] = value.into();
            }
        }
        let cluster = named(config, "cluster", &self.name)?;
        cluster["server"] = self.server.as_str().into();
        cluster["certificate-authority-data"] = self.authority.as_str().into();
        let context = named(config, "context", &self.context)?;
        context["cluster"] = self.name.as_str().into();
        context["user"] = self.name.as_str().into();
        named(config, "user", &self.name)?["exec"] = self.exec.clone();
        Ok(())
    }
}

/// The files that kubectl merges. Where they disagree, the first wins.
pub struct Files(pub Vec<PathBuf>);

impl Files {
    pub fn from_env() -> Self {
        let listed = env::var_os("KUBECONFIG").unwrap_or_default();
        let mut files: Vec<_> = env::split_paths(&listed).collect();
        files.retain(|file| !file.as_os_str().is_empty());
        if files.is_empty() {
            files.extend(env::home_dir().map(|home| home.join(".kube/config")));
        }
        Self(files)
    }

    /// Writes to the file that has the entry already, or else where kubectl would. Returns that.
    pub fn add(&self, entry: &Entry, switch: bool) -> Result<PathBuf> {
        let mut existing = Vec::new();
        for path in self.0.iter().filter(|path| path.is_file()) {
            let config = file::read(path)?;
            if let Some(other) = find(&config, "context", &entry.context) {
                anyhow::ensure!(
                    other["cluster"] == entry.name,
                    "{} has a context {} for another cluster; choose a name with `--context`",
                    path.display(),
                    entry.context
                );
            }
            existing.push((path, config));
        }
        let holder =
            existing.iter().find(|(_, config)| find(config, "cluster", &entry.name).is_some());
        let target = holder.or(existing.first()).map(|(path, _)| *path).or(self.0.last());
        let target = target.context("there is no home folder; name a file with `--kubeconfig`")?;
        let mut earlier = existing.iter().take_while(|(path, _)| *path != target);
        let overriding = earlier.find(|(_, config)| !text(&config[CURRENT]).is_empty());

        let switch_in = |config: &mut Json| {
            if switch {
                config[CURRENT] = entry.context.as_str().into();
            }
            Ok(())
        };
        file::edit(target, |config| entry.add_to(config).and_then(|()| switch_in(config)))?;
        if let Some((path, _)) = overriding {
            file::edit(path, switch_in)?;
        }
        Ok(target.clone())
    }

    /// Removes a cluster, its user and its contexts. Returns the first file that had any.
    pub fn remove(&self, name: &str) -> Result<Option<PathBuf>> {
        let files: Vec<_> = self.0.iter().filter(|path| path.is_file()).collect();
        let is_its_context = |item: &Json| item["context"]["cluster"] == name;
        let mut contexts = Vec::new();
        for path in &files {
            let config = file::read(path)?;
            let its = items(&config["contexts"]).iter().filter(|item| is_its_context(item));
            contexts.extend(its.map(|item| item["name"].clone()));
        }
        let mut first = None;
        for path in files {
            let changed = file::edit(path, |config| {
                retain(config, "clusters", |item| item["name"] != name);
                retain(config, "users", |item| item["name"] != name);
                retain(config, "contexts", |item| !is_its_context(item));
                if contexts.contains(&config[CURRENT]) {
                    config[CURRENT] = "".into();
                }
                Ok(())
            })?;
            first = first.or(changed.then(|| path.clone()));
        }
        Ok(first)
    }
}

/// The settings of the `cluster`, `context` or `user` with this name.
fn find<'a>(config: &'a Json, kind: &str, name: &str) -> Option<&'a Json> {
    let item = items(&config[format!("{kind}s")]).iter().find(|item| item["name"] == name);
    item.map(|item| &item[kind])
}

/// As [`find`], but adds it if it is absent.
fn named<'a>(config: &'a mut Json, kind: &str, name: &str) -> Result<&'a mut Json> {
    let list = &mut config[format!("{kind}s")];
    if list.is_null() {
        *list = json!([]);
    }
    let list = list.as_array_mut().with_context(|| format!("`{kind}s` is not a list"))?;
    let index = list.iter().position(|item| item["name"] == name).unwrap_or_else(|| {
        list.push(json!({"name": name}));
        list.len() - 1
    });
    let settings = &mut list[index][kind];
    if !settings.is_object() {
        *settings = json!({});
    }
    Ok(settings)
}

fn retain(config: &mut Json, list: &str, keep: impl FnMut(&Json) -> bool) {
    if let Some(Json::Array(list)) = config.get_mut(list) {
        list.retain(keep);
    }
}

#[cfg(all(test, unix))]
mod tests;
