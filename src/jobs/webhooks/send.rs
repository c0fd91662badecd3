//! One request to a receiver, shaped and signed as Standard Webhooks specifies.

use std::time::Duration;

use anyhow::{Context, ensure};
use aws_lc_rs::hmac;
use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::Client;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::sync::OnceCell;

use crate::domain::Time;
use crate::store::Claim;

pub const TIMEOUT: Duration = Duration::from_secs(15);
/// A reply is read so that its connection can be used again, but only this far.
const REPLY_BYTES: usize = 16 << 10;

#[derive(Default)]
pub struct Sender {
    /// Built at first use, since that reads the system's certificates from disk.
    client: OnceCell<Client>,
}

impl Sender {
    /// The error is for the admin to read. It holds neither the URL, which may carry a credential, nor the reply.
    pub async fn send(&self, claim: &Claim) -> Result<(), String> {
        self.post(claim).await.map_err(|error| match error.downcast_ref::<reqwest::Error>() {
            Some(failed) if failed.is_timeout() => format!("no answer within {} s", TIMEOUT.as_secs()),
            Some(failed) if failed.is_connect() => format!("could not connect: {}", error.root_cause()),
            _ => error.root_cause().to_string(),
        })
    }

    async fn post(&self, claim: &Claim) -> anyhow::Result<()> {
        let client = self.client.get_or_try_init(new_client).await?;
        let (id, timestamp) = (claim.id.to_string(), chrono::Utc::now().timestamp());
        let body = message(&claim.event)?;
        let request = client
            .post(&claim.webhook.url)
            .header("content-type", "application/json")
            .header(
                "webhook-signature",
                signature(&claim.webhook.secret, &format!("{id}.{timestamp}.{body}"))?,
            )
            .header("webhook-id", id)
            .header("webhook-timestamp", timestamp);

        let mut reply = request.body(body).send().await.map_err(reqwest::Error::without_url)?;
        let mut read = 0;
        while read < REPLY_BYTES
            && let Ok(Some(chunk)) = reply.chunk().await
        {
            read += chunk.len();
        }
        let status = reply.status();
        ensure!(
            !status.is_redirection(),
            "answered {status}; redirects are not followed, so store the final URL"
        );
        ensure!(status.is_success(), "answered {status}");
        Ok(())
    }
}

async fn new_client() -> anyhow::Result<Client> {
    let builder =
        Client::builder().timeout(TIMEOUT).user_agent("muster").redirect(reqwest::redirect::Policy::none());
    Ok(tokio::task::spawn_blocking(|| builder.build()).await??)
}

fn message(event: &str) -> serde_json::Result<String> {
    #[derive(Deserialize, Serialize)]
    struct Message<'a> {
        r#type: &'a str,
        #[serde(rename(deserialize = "at"))]
        timestamp: Time,
        #[serde(skip_deserializing)]
        data: Option<&'a RawValue>,
    }

    serde_json::to_string(&Message {
        data: Some(serde_json::from_str(event)?),
        ..serde_json::from_str(event)?
    })
}

fn signature(secret: &str, content: &str) -> anyhow::Result<String> {
    let key = BASE64_STANDARD.decode(secret.strip_prefix("whsec_").context("the secret is malformed")?)?;
    let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), content.as_bytes());
    Ok(format!("v1,{}", BASE64_STANDARD.encode(tag)))
}
