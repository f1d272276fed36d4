//! WHATWG URLs and their queries.

use super::{Arguments, HostCall, Reply};
use url::{Position, Url, form_urlencoded, quirks};

pub const CALLS: &[HostCall] = &[
    HostCall::pure("parseUrl", |call| parts(parse(call))),
    HostCall::pure("changeUrl", |call| parts(change(call))),
    HostCall::pure("parseQuery", |call| {
        let query = call.string(0);
        let pairs = form_urlencoded::parse(query.as_bytes());
        Reply::List(
            pairs
                .map(|(name, value)| Reply::strings([name, value]))
                .collect(),
        )
    }),
    HostCall::pure("domainToUnicode", |call| {
        Reply::string(&quirks::domain_to_unicode(&call.string(0)))
    }),
];

/// The library escapes a `^` in a path, and node 20 does not. So that this can be undone, the escapes
/// that a text already has are marked.
fn marked(call: &dyn Arguments, index: usize) -> String {
    call.string(index)
        .replace("%5e", "%5eL")
        .replace("%5E", "%5eU")
}

fn unmarked(text: &str) -> String {
    text.replace("%5eU", "%5E").replace("%5eL", "%5e")
}

/// `(text, base)`, where the base is a whole URL or empty.
fn parse(call: &dyn Arguments) -> Option<Url> {
    let base = Url::parse(&marked(call, 1)).ok();
    let options = Url::options().base_url(base.as_ref());
    options.parse(&marked(call, 0)).ok()
}

/// `(href, part, value)`
fn change(call: &dyn Arguments) -> Option<Url> {
    let mut url = Url::parse(&marked(call, 0)).ok()?;
    let value = &marked(call, 2);
    match call.string(1).as_str() {
        "protocol" => quirks::set_protocol(&mut url, value).ok()?,
        "username" => quirks::set_username(&mut url, value).ok()?,
        "password" => quirks::set_password(&mut url, value).ok()?,
        "host" => quirks::set_host(&mut url, value).ok()?,
        "hostname" => quirks::set_hostname(&mut url, value).ok()?,
        "port" => quirks::set_port(&mut url, value).ok()?,
        "pathname" => quirks::set_pathname(&mut url, value),
        "search" => quirks::set_search(&mut url, value),
        _ => quirks::set_hash(&mut url, value),
    }
    Some(url)
}

/// In the order of `PARTS` in `builtins/node/url-class.js`.
fn parts(url: Option<Url>) -> Reply {
    url.map_or(Reply::UNDEFINED, |url| {
        let path = url.path().replace("%5E", "^");
        let href = [
            &url[..Position::BeforePath],
            &path,
            &url[Position::AfterPath..],
        ]
        .concat();
        Reply::strings(
            [
                &href,
                quirks::protocol(&url),
                quirks::username(&url),
                quirks::password(&url),
                quirks::host(&url),
                quirks::hostname(&url),
                quirks::port(&url),
                &path,
                quirks::search(&url),
                quirks::hash(&url),
            ]
            .map(unmarked),
        )
    })
}
