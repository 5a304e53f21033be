//! What a Rust program does with its cluster.

use std::path::PathBuf;
use std::{env, fs};

use eksmith_constructs::Cluster;
use eksmith_constructs::assembly::TemplateFormat;

use crate::project::{self, Disk, folder, lock_file};
use crate::{Error, Result};

/// Ends a program that describes a cluster.
pub trait Run: sealed::Sealed {
    /// Synthesizes the cluster with the facts in `eksmith.lock`, and writes it to `eksmith.out/`.
    ///
    /// The variables `EKSMITH_LOCK` and `EKSMITH_OUT` name other places. It never touches the
    /// network: the `eksmith` command runs the program, looks up what it lacks, and deploys it.
    ///
    /// # Errors
    ///
    /// Fails, having printed every problem and written nothing, if the cluster cannot work. Fails
    /// too if the lock is unreadable, or the folder holds files that eksmith did not write.
    fn run(&self) -> Result<()>;
}

impl Run for Cluster {
    fn run(&self) -> Result<()> {
        let lock = lock_file::read(&project::program_lock())?;
        let synthesis = self.synth_with(&lock, &Disk(PathBuf::from(".")));
        let out = project::program_out();
        let write = |assembly| folder::write(&out, assembly, TemplateFormat::Yaml);

        if let Some(report) = env::var_os(project::REPORT_VARIABLE).map(PathBuf::from) {
            if report.exists() {
                return Err(Error::new(
                    "the program called `run` twice",
                    "run one cluster each time, and choose it by an argument in `--app`",
                ));
            }
            synthesis.assembly.as_ref().map(write).transpose()?;
            let json =
                serde_json::to_vec(&synthesis).expect("every key of a synthesis is a string");
            return fs::write(&report, json).map_err(|error| Error::io("write", &report, error));
        }

        for diagnostic in &synthesis.diagnostics {
            eprintln!("{diagnostic}\n");
        }
        let assembly = synthesis.assembly.as_ref().ok_or_else(|| {
            Error::new("the cluster cannot work, so nothing was written", "mend the errors above")
        })?;
        eprintln!("Wrote {} files to {}.", write(assembly)?, out.display());
        Ok(())
    }
}

mod sealed {
    pub trait Sealed {}

    impl Sealed for eksmith_constructs::Cluster {}
}
