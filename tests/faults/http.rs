//! Just enough HTTP/1.1 over one kept-alive socket. A library's client, unoptimised as in a test build,
//! costs several times the CPU of the node under test, and may resend a request behind the history's back.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::time::Duration;

pub struct Response {
    pub status: u16,
    pub etag: Option<String>,
    pub body: Vec<u8>,
}

pub struct Connection {
    pub port: u16,
    socket: Option<BufReader<TcpStream>>,
}

/// `headers` is whole lines, each with its CRLF.
pub fn request(method: &str, path: &str, headers: &str, body: &str) -> String {
    format!(
        "{method} {path} HTTP/1.1\r\nhost: muster\r\n{headers}content-length: {}\r\n\r\n{body}",
        body.len()
    )
}

pub fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut)
}

impl Connection {
    pub fn to(port: u16) -> Self {
        Self { port, socket: None }
    }

    pub fn send(&mut self, request: &str, patience_secs: f64) -> io::Result<Response> {
        let patience = Duration::from_secs_f64(patience_secs);
        let mut socket = match self.socket.take() {
            Some(socket) => socket,
            None => {
                let stream = TcpStream::connect_timeout(&(Ipv4Addr::LOCALHOST, self.port).into(), patience)?;
                stream.set_nodelay(true)?;
                BufReader::new(stream)
            }
        };
        socket.get_ref().set_read_timeout(Some(patience))?;
        socket.get_mut().write_all(request.as_bytes())?;
        let (response, reusable) = receive(&mut socket)?;
        self.socket = reusable.then_some(socket);
        Ok(response)
    }

    pub fn is_ok(&mut self, path: &str) -> bool {
        self.send(&request("GET", path, "", ""), 5.0).is_ok_and(|response| response.status == 200)
    }
}

/// The next response, and whether the socket may be used again.
pub fn receive(socket: &mut impl BufRead) -> io::Result<(Response, bool)> {
    let mut line = String::new();
    socket.read_line(&mut line)?;
    let status = line.get(9..12).and_then(|digits| digits.parse().ok()).ok_or(ErrorKind::UnexpectedEof)?;
    let (mut etag, mut length, mut reusable) = (None, 0, true);
    while line != "\r\n" {
        line.clear();
        if socket.read_line(&mut line)? == 0 {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        // Both hyper and HAProxy write names in lower case.
        if let Some(value) = line.strip_prefix("etag: ") {
            etag = Some(value.trim_end().to_owned());
        } else if let Some(value) = line.strip_prefix("content-length: ") {
            length = value.trim_end().parse().map_err(io::Error::other)?;
        } else if line == "connection: close\r\n" {
            reusable = false;
        }
    }
    let mut body = vec![0; if status == 304 { 0 } else { length }];
    Read::read_exact(socket, &mut body)?;
    Ok((Response { status, etag, body }, reusable))
}
