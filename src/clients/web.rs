//! Plain HTTP requests, on the client and with the proxy settings that calls to AWS have.

use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use aws_smithy_http_client::Connector;
use aws_smithy_http_client::proxy::ProxyConfig;
use aws_smithy_http_client::tls::Provider;
use aws_smithy_http_client::tls::rustls_provider::CryptoMode;
use aws_smithy_runtime_api::client::http::{HttpConnector, HttpConnectorSettings};
use aws_smithy_runtime_api::client::runtime_components::RuntimeComponents;
use aws_smithy_types::body::SdkBody;
use aws_smithy_types::byte_stream::ByteStream;
use eksmith_constructs::config::MAX_BYTES;
use http::{Request, Response, Uri, header};

const TIME_LIMIT: Duration = Duration::from_secs(120);
const MOST_REDIRECTS: usize = 10;

/// The SDK's default connector, but on ring, which the Kubernetes client uses too.
pub fn connector(
    settings: Option<&HttpConnectorSettings>,
    components: Option<&RuntimeComponents>,
) -> Connector {
    let mut connector = Connector::builder()
        .tls_provider(Provider::Rustls(CryptoMode::Ring))
        .proxy_config(ProxyConfig::from_env());
    connector.set_connector_settings(settings.cloned());
    connector.set_sleep_impl(components.and_then(|components| components.sleep_impl()));
    connector.build()
}

/// Sends one request, and reads all of its reply.
pub async fn send(request: Request<String>) -> Result<Response<Vec<u8>>> {
    static SHARED: LazyLock<Connector> = LazyLock::new(|| connector(None, None));
    let exchange = async {
        let reply = SHARED.call(request.map(SdkBody::from).try_into()?).await;
        let reply = reply.map_err(|error| anyhow!("{}", anyhow!(error).root_cause()))?;
        let (head, body) = reply.try_into_http1x()?.into_parts();
        let (mut chunks, mut body) = (ByteStream::new(body), Vec::new());
        while let Some(chunk) = chunks.try_next().await? {
            body.extend_from_slice(&chunk);
            ensure!(body.len() <= MAX_BYTES, "it is larger than {} MiB", MAX_BYTES >> 20);
        }
        Ok(Response::from_parts(head, body))
    };
    let late = |_| anyhow!("there was no whole answer in {} seconds", TIME_LIMIT.as_secs());
    tokio::time::timeout(TIME_LIMIT, exchange).await.map_err(late)?
}

/// What is at `url`, or where that redirects to.
pub async fn download(url: &str) -> Result<Vec<u8>> {
    let mut url: Uri = url.parse()?;
    for _ in 0..=MOST_REDIRECTS {
        let request = Request::get(&url).header(header::USER_AGENT, "eksmith");
        let reply = send(request.body(String::new())?).await?;
        match reply.headers().get(header::LOCATION) {
            Some(next) if reply.status().is_redirection() => url = follow(&url, next.to_str()?)?,
            _ if reply.status().is_success() => return Ok(reply.into_body()),
            _ => bail!("the server answered {}", reply.status()),
        }
    }
    bail!("it redirects more than {MOST_REDIRECTS} times")
}

fn follow(from: &Uri, location: &str) -> Result<Uri> {
    let (scheme, host) = from.scheme().zip(from.authority()).context("a URL has no host")?;
    let folder = from.path().rsplit_once('/').unwrap_or_default().0;
    let next = match location {
        _ if location.starts_with("https://") || location.starts_with("http://") => location.into(),
        _ if location.starts_with("//") => format!("{scheme}:{location}"),
        _ if location.starts_with('/') => format!("{scheme}://{host}{location}"),
        _ => format!("{scheme}://{host}{folder}/{location}"),
    };
    Ok(next.parse()?)
}
