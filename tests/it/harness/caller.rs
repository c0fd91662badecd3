//! Someone who calls the API: a credential, the node that they reach and the address that they come from.

use serde_json::Value;

use super::{Node, PATIENCE, Request, text};

#[derive(Clone)]
pub struct Caller {
    /// A player's id, or a key's name.
    pub id: String,
    /// Their token or key.
    pub credential: Option<String>,
    address: Option<String>,
    node: Node,
    client: reqwest::Client,
}

impl Caller {
    /// Someone with no credential.
    pub fn of(node: &Node) -> Self {
        // Reading the system's certificates would take longer than most tests.
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(PATIENCE);
        let client = client.build().unwrap();
        Self { id: String::new(), credential: None, address: None, node: node.clone(), client }
    }

    /// Whoever holds `credential`, calling from the same place.
    pub fn holding(&self, id: &str, credential: &str) -> Self {
        Self { id: id.to_owned(), credential: Some(credential.to_owned()), ..self.clone() }
    }

    /// The player of a sign-in's reply.
    pub fn signed_in(&self, reply: &Value) -> Self {
        self.holding(text(&reply["player_id"]), text(&reply["token"]))
    }

    /// The same caller, reaching another node.
    pub fn on(&self, node: &Node) -> Self {
        Self { node: node.clone(), ..self.clone() }
    }

    /// The same caller, as a trusted proxy would report them from `address`.
    pub fn at(&self, address: &str) -> Self {
        Self { address: Some(address.to_owned()), ..self.clone() }
    }

    pub fn request(&self, method: &str, target: &str) -> Request {
        let mut request = self.client.request(method.parse().unwrap(), self.node.url() + target);
        if let Some(credential) = &self.credential {
            request = request.bearer_auth(credential);
        }
        if let Some(address) = &self.address {
            request = request.header("x-forwarded-for", address);
        }
        Request(request)
    }

    pub fn get(&self, target: &str) -> Request {
        self.request("GET", target)
    }

    pub fn post(&self, target: &str, body: Value) -> Request {
        self.request("POST", target).json(body)
    }

    pub fn put(&self, target: &str, body: Value) -> Request {
        self.request("PUT", target).json(body)
    }

    pub fn patch(&self, target: &str, body: Value) -> Request {
        self.request("PATCH", target).json(body)
    }

    pub fn delete(&self, target: &str) -> Request {
        self.request("DELETE", target)
    }
}
