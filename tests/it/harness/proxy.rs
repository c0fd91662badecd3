//! A TCP proxy in front of Postgres, which a test cuts to make an outage.

use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;
use url::Url;

#[derive(Clone, Copy, PartialEq)]
enum Link {
    Up,
    Cut,
    Stalled,
}

pub struct Proxy {
    url: Url,
    link: watch::Sender<Link>,
    _accepting: AbortOnDropHandle<()>,
}

impl Proxy {
    pub async fn to(database_url: &str) -> Self {
        let mut url = Url::parse(database_url).unwrap();
        let upstream = format!("{}:{}", url.host_str().unwrap(), url.port().unwrap_or(5432));
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        url.set_host(Some("127.0.0.1")).unwrap();
        url.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
        let (link, watched) = watch::channel(Link::Up);
        let accepting = tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(carry(client, upstream.clone(), watched.clone()));
            }
        });
        Self { url, link, _accepting: AbortOnDropHandle::new(accepting) }
    }

    /// The database's URL by way of this proxy.
    pub fn url(&self) -> &str {
        self.url.as_str()
    }

    /// Closes every connection, and each new one, as a Postgres that crashed would.
    pub fn cut(&self) {
        self.link.send_replace(Link::Cut);
    }

    /// Keeps connections open and carries nothing, as a network that drops packets would.
    pub fn stall(&self) {
        self.link.send_replace(Link::Stalled);
    }

    /// Carries new connections again. Those that were stalled are closed.
    pub fn restore(&self) {
        self.link.send_replace(Link::Up);
    }
}

async fn carry(mut client: TcpStream, upstream: String, mut link: watch::Receiver<Link>) -> Option<()> {
    let mut server = TcpStream::connect(upstream).await.ok()?;
    client.set_nodelay(true).and(server.set_nodelay(true)).ok()?;
    tokio::select! {
        biased;
        _ = link.wait_for(|&link| link != Link::Up) => {}
        _ = tokio::io::copy_bidirectional(&mut client, &mut server) => return None,
    }
    link.wait_for(|&link| link != Link::Stalled).await.ok().map(drop)
}
