//! A client that makes one call at a time, and neither retries nor records it.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::http::{self, Connection};

pub const ADMIN_KEY: &str = "an-admin-key-for-these-tests-only";

pub struct Client {
    /// The `Authorization` line.
    pub credential: String,
    connection: Connection,
}

impl Client {
    pub fn holding(port: u16, credential: &str) -> Self {
        Self {
            credential: format!("authorization: Bearer {credential}\r\n"),
            connection: Connection::to(port),
        }
    }

    pub fn admin(port: u16) -> Self {
        Self::holding(port, ADMIN_KEY)
    }

    pub fn on_another_connection(&self) -> Self {
        Self { credential: self.credential.clone(), connection: Connection::to(self.connection.port) }
    }

    /// Makes a call that may be refused, even by hanging up, and returns whether it succeeded.
    pub fn try_call(&mut self, method: &str, path: &str, headers: &str, body: &str) -> bool {
        let request = http::request(method, path, &format!("{}{headers}", self.credential), body);
        self.connection.send(&request, 30.0).is_ok_and(|reply| reply.status < 300)
    }

    pub fn call(&mut self, method: &str, path: &str, body: Value) -> Result<Value> {
        let text = self.text(method, path, &if body.is_null() { String::new() } else { body.to_string() })?;
        Ok(serde_json::from_str(&text)?)
    }

    pub fn text(&mut self, method: &str, path: &str, body: &str) -> Result<String> {
        let reply = self.connection.send(&http::request(method, path, &self.credential, body), 30.0)?;
        let text = String::from_utf8(reply.body)?;
        ensure!(reply.status < 300, "{method} {path} got {}: {text}", reply.status);
        Ok(text)
    }

    /// Creates a session, and returns its path.
    pub fn create(&mut self, settings: Value) -> Result<String> {
        Ok(format!(
            "/v1/sessions/{}",
            self.call("POST", "/v1/sessions", settings)?["id"].as_str().context("no id")?
        ))
    }
}
