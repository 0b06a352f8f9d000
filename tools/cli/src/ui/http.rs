//! As much HTTP as a browser needs: requests with a length, on connections that stay open.

use std::io::{self, BufRead, Read, Write};

const LARGEST_HEAD: u64 = 64 << 10;
const LARGEST_BODY: usize = 1 << 20;

/// What is said of every response.
const HEADERS: &str = "\
    Content-Security-Policy: default-src 'self'; img-src data:; base-uri 'none'; \
    form-action 'none'; frame-ancestors 'none'\r\n\
    Referrer-Policy: no-referrer\r\n\
    X-Content-Type-Options: nosniff\r\n\
    Cache-Control: no-store\r\n";

pub struct Request {
    pub method: String,
    pub path: String,
    headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Request {
    pub fn read(from: &mut impl BufRead) -> io::Result<Self> {
        let mut head = Vec::new();
        let mut lines = from.by_ref().take(LARGEST_HEAD);
        while !head.ends_with(b"\r\n\r\n") {
            if lines.read_until(b'\n', &mut head)? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut parsed = httparse::Request::new(&mut headers);
        parsed.parse(&head).map_err(io::Error::other)?;
        let headers = parsed.headers.iter().map(|header| {
            (header.name.to_ascii_lowercase(), String::from_utf8_lossy(header.value).into_owned())
        });
        let mut request = Self {
            method: parsed.method.unwrap_or_default().into(),
            path: parsed.path.unwrap_or_default().into(),
            headers: headers.collect(),
            body: Vec::new(),
        };
        let length =
            request.values("content-length").next().map_or(Some(0), |text| text.parse().ok());
        let length = length.filter(|&length| length <= LARGEST_BODY);
        request.body.resize(length.ok_or(io::ErrorKind::InvalidData)?, 0);
        from.read_exact(&mut request.body).map(|()| request)
    }

    /// Of the headers with a name, which is in lower case.
    pub fn values(&self, name: &'static str) -> impl Iterator<Item = &str> {
        self.headers.iter().filter(move |header| header.0 == name).map(|header| &*header.1)
    }
}

pub struct Response {
    status: &'static str,
    sort: &'static str,
    body: String,
}

impl Response {
    pub fn ok(sort: &'static str, body: impl Into<String>) -> Self {
        Self { status: "200 OK", sort, body: body.into() }
    }

    pub fn refusal(status: &'static str, text: impl Into<String>) -> Self {
        Self { status, sort: "text/plain", body: text.into() }
    }

    pub fn write(self, to: &mut impl Write) -> io::Result<()> {
        let (Self { status, sort, body }, length) = (&self, self.body.len());
        let whole = format!(
            "HTTP/1.1 {status}\r\n{HEADERS}Content-Type: {sort}; charset=utf-8\r\n\
             Content-Length: {length}\r\n\r\n{body}"
        );
        to.write_all(whole.as_bytes())
    }
}
