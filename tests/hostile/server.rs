//! A web server on loopback, which counts who comes.

use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{io, thread};

/// Answers `/to/URL` with a redirect to that URL, `/endless` with a body that has no end, and the rest with `page`.
pub struct Server {
    pub address: SocketAddr,
    visits: Arc<AtomicUsize>,
}

impl Server {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { address: listener.local_addr().unwrap(), visits: Arc::default() };
        let visits = Arc::clone(&server.visits);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                visits.fetch_add(1, Ordering::SeqCst);
                // A visitor may hang up.
                thread::spawn(move || answer(stream).ok());
            }
        });
        server
    }

    pub fn visits(&self) -> usize {
        self.visits.load(Ordering::SeqCst)
    }
}

fn answer(mut stream: TcpStream) -> io::Result<()> {
    let head: Vec<_> = BufReader::new(&stream).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
    let path = head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or_default();
    match path.strip_prefix("/to/") {
        Some(url) => write!(stream, "HTTP/1.1 302 Found\r\nconnection: close\r\nlocation: {url}\r\n\r\n")?,
        None => write!(stream, "HTTP/1.1 200 OK\r\nconnection: close\r\n\r\npage")?,
    }
    if path == "/endless" {
        io::copy(&mut io::repeat(b'x'), &mut stream)?;
    }
    Ok(())
}
