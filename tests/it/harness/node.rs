//! One `muster serve` process, and what can befall it.

use std::process::{Command, ExitStatus};
use std::sync::Arc;

use nix::sys::signal::Signal;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;

use super::{Process, Reply};

/// It keeps its identity across restarts, so callers that use it follow it to its new port.
#[derive(Clone)]
pub struct Node(Arc<Mutex<Life>>);

struct Life {
    command: Command,
    process: Arc<Process>,
    url: String,
}

impl Node {
    pub async fn start(mut command: Command) -> Self {
        let process = Arc::new(Process::spawn(&mut command));
        let url = serving_at(&process).await;
        Self(Arc::new(Mutex::new(Life { command, process, url })))
    }

    /// `http://127.0.0.1:PORT`
    pub fn url(&self) -> String {
        self.0.lock().url.clone()
    }

    pub fn process(&self) -> Arc<Process> {
        self.0.lock().process.clone()
    }

    /// What it has logged since it last started.
    pub fn log(&self) -> String {
        self.process().stderr()
    }

    pub fn kill(&self) {
        self.process().kill();
    }

    /// Sends SIGTERM, and returns while the node drains.
    pub fn terminate(&self) {
        self.process().signal(Signal::SIGTERM);
    }

    pub async fn exit(&self) -> ExitStatus {
        self.process().exit().await
    }

    pub fn freeze(&self) {
        self.process().signal(Signal::SIGSTOP);
    }

    pub fn thaw(&self) {
        self.process().signal(Signal::SIGCONT);
    }

    /// Kills it if it still runs, and starts it again.
    pub async fn restart(&self) {
        self.kill();
        let process = Arc::new(Process::spawn(&mut self.0.lock().command));
        let url = serving_at(&process).await;
        let mut life = self.0.lock();
        (life.process, life.url) = (process, url);
    }

    pub async fn connect(&self) -> TcpStream {
        TcpStream::connect(self.url().trim_start_matches("http://")).await.unwrap()
    }

    /// Sends exactly these bytes, for requests that no HTTP library would write.
    pub async fn raw(&self, request: impl AsRef<[u8]>) -> Reply {
        let request = request.as_ref();
        let mut stream = self.connect().await;
        // A node may refuse and hang up before it has read everything; its reply is what counts.
        stream.write_all(request).await.ok();
        let first_line = String::from_utf8_lossy(request.split(|&byte| byte == b'\r').next().unwrap());
        let mut words = first_line.split(' ');
        Reply::read(words.next().unwrap(), words.next().unwrap_or_default(), stream).await
    }
}

async fn serving_at(process: &Process) -> String {
    let url = |line: &str| {
        let entry: Value = serde_json::from_str(line).ok()?;
        entry["url"].as_str().filter(|_| entry["message"] == "serving").map(str::to_owned)
    };
    process.line("that it is serving", url).await
}
