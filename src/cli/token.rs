//! `eksmith token`.

use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Value as Json, json};

use super::target::Target;
use super::{block_on, print_json};

pub const EXEC_API_VERSION: &str = "client.authentication.k8s.io/v1beta1";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
}

pub fn run(args: Args) -> Result<ExitCode> {
    // kubectl runs this before every command, so it makes no call that it can do without.
    let token = block_on(async {
        let cluster = args.target.identity().await?;
        let aws = args.target.aws.connect(&cluster.region, None).await?;
        if cluster.account.is_some() {
            aws.require_account(cluster.account.as_deref()).await?;
        }
        aws.token(&cluster.name).await
    })?;
    // A client refuses any version but the one that it asks for.
    let asked = std::env::var("KUBERNETES_EXEC_INFO").unwrap_or_default();
    let asked: Json = serde_json::from_str(&asked).unwrap_or_default();
    print_json(&json!({
        "apiVersion": asked["apiVersion"].as_str().unwrap_or(EXEC_API_VERSION),
        "kind": "ExecCredential",
        "status": {
            "expirationTimestamp": format!("{:.0}", jiff::Timestamp::try_from(token.expires)?),
            "token": token.secret,
        },
    }))?;
    Ok(ExitCode::SUCCESS)
}
