//! `cargo xtask docs`.

mod pages;

use anyhow::Result;

use crate::binary::Binary;

/// Regenerate the references of the config, the commands and the rules
#[derive(clap::Args)]
pub struct Docs {
    #[command(flatten)]
    binary: Binary,
}

impl Docs {
    pub fn run(self) -> Result<()> {
        let pages = pages::generate(&self.binary.or_debug()?)?;
        pages.iter().try_for_each(|(path, text)| crate::write(path, text))
    }
}
