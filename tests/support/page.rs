//! A web page, as far as it can be read without a browser.

use std::sync::LazyLock;

use regex::Regex;

use super::{Daemon, Reply, get};

/// An element's attributes end at `>`, since the templates escape every other one.
static LINK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?s)<a [^>]*?href="(/[^"]*)"[^>]*>(.*?)</a>"#).unwrap());
static TAG: LazyLock<Regex> = LazyLock::new(|| Regex::new("<[^>]*>").unwrap());

pub struct Page {
    pub status: u16,
    pub html: String,
}

impl From<Reply> for Page {
    fn from(reply: Reply) -> Self {
        Self { status: reply.status, html: reply.body }
    }
}

impl Daemon {
    /// A page that must be no error.
    #[track_caller]
    pub fn page(&self, path: &str) -> Page {
        let page = self.any_page(path);
        assert_eq!(page.status, 200, "{path}: {}", page.text());
        page
    }

    pub fn any_page(&self, path: &str) -> Page {
        get(&self.url(path)).unwrap().into()
    }
}

impl Page {
    /// Without markup, and with one space for each run of white space.
    pub fn text(&self) -> String {
        text_of(&self.html)
    }

    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        assert!(self.text().contains(words), "no {words:?} in: {}", self.text());
        self
    }

    #[track_caller]
    pub fn omits(&self, words: &str) -> &Self {
        assert!(!self.text().contains(words), "{words:?} is in: {}", self.text());
        self
    }

    /// The text and the address of each link within the site.
    pub fn links(&self) -> Vec<(String, String)> {
        LINK.captures_iter(&self.html).map(|link| (text_of(&link[2]), unescape(&link[1]))).collect()
    }

    /// The address of the first link whose text begins so.
    #[track_caller]
    pub fn link(&self, words: &str) -> String {
        let found = self.links().into_iter().find(|(text, _)| text.starts_with(words));
        found.unwrap_or_else(|| panic!("no link {words:?} in: {:?}", self.links())).1
    }

    /// The text of each match of the first group of `pattern`.
    pub fn texts(&self, pattern: &str) -> Vec<String> {
        let pattern = Regex::new(&format!("(?s){pattern}")).unwrap();
        pattern.captures_iter(&self.html).map(|found| text_of(&found[1])).collect()
    }

    /// The text of the option that a box shows: the selected one, or else its first.
    #[track_caller]
    pub fn chosen(&self, name: &str) -> String {
        let (_, rest) = self.html.split_once(&format!(r#"<select name="{name}""#)).unwrap();
        let options = Self { status: 200, html: rest.split("</select>").next().unwrap().into() };
        let selected = options.texts(" selected>(.*?)</option>").pop();
        selected.unwrap_or_else(|| options.texts("<option[^>]*>(.*?)</option>").remove(0))
    }
}

fn text_of(html: &str) -> String {
    let spaced = ["</td>", "</th>", "</option>"]
        .iter()
        .fold(html.to_owned(), |html, end| html.replace(end, " "));
    unescape(&TAG.replace_all(&spaced, "")).split_whitespace().collect::<Vec<_>>().join(" ")
}

fn unescape(html: &str) -> String {
    let entities =
        [("&#34;", "\""), ("&#39;", "'"), ("&#60;", "<"), ("&#62;", ">"), ("&#38;", "&")];
    entities.iter().fold(html.to_owned(), |text, (entity, plain)| text.replace(entity, plain))
}
