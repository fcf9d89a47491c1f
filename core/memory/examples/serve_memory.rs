//! Serves a cluster in memory on loopback, so that the tests of the command can run on it as on a real one.
//!
//! It prints its port, and ends with its standard input. Its argument is a JSON list of faults.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::{env, thread};

use charthouse_memory::{Answer, Server};
use charthouse_model::release::{Fault, MemoryOptions};

type Failure = Box<dyn std::error::Error + Send + Sync>;

fn main() -> Result<(), Failure> {
    let server = Server::new(&MemoryOptions::default())?;
    let faults: Vec<Fault> = serde_json::from_str(&env::args().nth(1).ok_or("name the faults")?)?;
    faults.iter().try_for_each(|fault| server.fail(fault))?;
    let listener = TcpListener::bind("127.0.0.1:0")?;
    println!("{}", listener.local_addr()?.port());
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let server = server.clone();
            thread::spawn(move || exchange(&server, &stream));
        }
    });
    io::copy(&mut io::stdin(), &mut io::sink())?;
    Ok(())
}

/// One request. The end of the connection ends the answer.
fn exchange(server: &Server, mut stream: &TcpStream) -> Result<(), Failure> {
    let (mut reader, mut head) = (BufReader::new(stream), Vec::new());
    while !head.ends_with(b"\r\n\r\n") && reader.read_until(b'\n', &mut head)? > 0 {}
    let mut headers = [httparse::EMPTY_HEADER; 32];
    let mut parsed = httparse::Request::new(&mut headers);
    parsed.parse(&head)?;
    let mut request =
        http::Request::builder().method(parsed.method.unwrap_or_default()).uri(parsed.path.unwrap_or_default());
    let mut body = Vec::new();
    for httparse::Header { name, value } in parsed.headers.iter() {
        if name.eq_ignore_ascii_case("content-length") {
            reader.by_ref().take(str::from_utf8(value)?.parse()?).read_to_end(&mut body)?;
        }
        request = request.header(*name, *value);
    }
    let (head, answer) = server.answer(&request.body(&body[..])?).into_parts();
    write!(stream, "HTTP/1.1 {}\r\nContent-Type: application/json\r\nConnection: close\r\n\r\n", head.status)?;
    match answer {
        Answer::Whole(body) => stream.write_all(&body)?,
        Answer::Events(mut events) => {
            std::iter::from_fn(|| events.blocking_recv()).try_for_each(|line| stream.write_all(&line))?
        }
    }
    Ok(())
}
