//! From YAML's events to a tree: anchors, merge keys and repeated keys.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;
use serde_saphyr::granit_parser::{
    ErrorKind, Event, Parser, ScalarStyle, ScanError, StrInput, Tag, options,
};

use super::scalar::Scalar;
use super::{Documents, FileError, MOST_MEBIBYTES, Surprise, SurpriseKind, ValuesFile, overlay};
use crate::values::{Path, Tree, Value};

const DEEPEST: usize = 100;
/// What a node costs beside its text, against the limit on what aliases may expand to.
const BYTES_PER_NODE: usize = 32;
/// Without aliases, the densest YAML takes a quarter of this many times its length.
const MOST_EXPANSION: usize = 256;

type Result<T, E = FileError> = std::result::Result<T, E>;

struct YamlNode<'a> {
    line: usize,
    /// How many levels lie below it.
    height: usize,
    content: Content<'a>,
}

enum Content<'a> {
    /// Without quotes or a tag.
    Plain(Cow<'a, str>),
    /// With the name of its tag, which is `str` for one in quotes.
    Tagged(Cow<'a, str>, Cow<'static, str>),
    List(Box<[YamlNode<'a>]>),
    /// Each key and its value, as they are written.
    Map(Box<[[YamlNode<'a>; 2]]>),
    /// An anchor or an alias of it.
    Shared(Rc<YamlNode<'a>>),
}

impl YamlNode<'_> {
    fn content(&self) -> &Content<'_> {
        match &self.content {
            Content::Shared(anchored) => &anchored.content,
            content => content,
        }
    }

    fn plain(&self) -> Option<&str> {
        if let Content::Plain(written) = self.content() { Some(written) } else { None }
    }

    /// Empty for a list or a map.
    fn written(&self) -> &str {
        match self.content() {
            Content::Plain(written) | Content::Tagged(written, _) => written,
            _ => "",
        }
    }

    fn key(&self) -> Result<String> {
        let key = match self.content() {
            Content::Plain(written) => Scalar::plain(written).key(),
            Content::Tagged(written, tag) => Scalar::tagged(written, tag).and_then(Scalar::key),
            _ => Err("a key is a list or a map; if this is a {{ template }}, quote it"),
        };
        key.map_err(|why| invalid(self.line, why))
    }

    /// The maps that this brings as the value of `<<`, the winners last: of several, the first wins.
    fn merged_maps(&self) -> impl Iterator<Item = &YamlNode<'_>> {
        let maps = match self.content() {
            Content::List(maps) => maps,
            _ => std::slice::from_ref(self),
        };
        maps.iter().rev()
    }
}

/// The entry of a map that counts for its key.
struct MapEntry<'a> {
    line: usize,
    value: &'a YamlNode<'a>,
    /// Whether `<<` brought it.
    is_merged: bool,
    surprises: Vec<SurpriseKind>,
}

struct YamlReader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Rc<YamlNode<'a>>>,
    file: ValuesFile,
    room: usize,
}

pub fn file(text: &str, documents: Documents) -> Result<ValuesFile> {
    // Helm 4 reads line by line, and so ends the last line too.
    let mut reader = YamlReader::new(text, documents == Documents::All);
    while let Some(root) = reader.document()? {
        match reader.expand(&root, Scalar::value)? {
            Value::Object(values) => overlay(&mut reader.file.values, &values),
            Value::Null => {}
            _ => return Err(invalid(root.line, "a values file is a map of keys and values")),
        }
        reader.note(&root, &Path::root())?;
        if documents == Documents::First {
            reader.note_further_content();
            break;
        }
    }
    // What an anchor holds is reported once, however often it is used.
    reader.file.surprises.sort_by_key(|surprise| surprise.line);
    reader
        .file
        .surprises
        .dedup_by(|a, b| a.line == b.line && a.path.segments().last() == b.path.segments().last());
    Ok(reader.file)
}

/// A document of a manifest, unless it is not valid. Kubernetes reads YAML as Helm does, but keeps
/// integers exact.
pub fn resource(text: &str) -> Option<Value> {
    let mut reader = YamlReader::new(text, true);
    // One record may hold thousands of documents, so each gets room by its size.
    reader.room = reader.room.min(text.len() * MOST_EXPANSION);
    let root = reader.document().ok()??;
    // A second document would go unseen, with any Secret in it.
    reader.document().ok()?.is_none().then(|| reader.expand(&root, Scalar::exact_value).ok())?
}

impl<'a> YamlReader<'a> {
    fn new(text: &'a str, ends_last_line: bool) -> Self {
        let parser = Parser::new_from_str_with_options(
            text,
            options! { block_scalar_eof_without_line_feed: !ends_last_line },
        );
        Self {
            parser,
            anchors: HashMap::default(),
            file: ValuesFile::default(),
            room: MOST_MEBIBYTES << 20,
        }
    }

    fn next(&mut self) -> Result<Option<(Event<'a>, usize)>> {
        Ok(self.parser.next_event().transpose()?.map(|(event, span)| (event, span.start.line())))
    }

    fn document(&mut self) -> Result<Option<YamlNode<'a>>> {
        while let Some((event, _)) = self.next()? {
            if matches!(event, Event::DocumentStart { .. }) {
                return self.node(0);
            }
        }
        Ok(None)
    }

    /// It need not even be valid, since Helm 3 never looks at it.
    fn note_further_content(&mut self) {
        let line = loop {
            match self.document() {
                Ok(Some(root)) if matches!(root.plain().map(Scalar::plain), Some(Scalar::Null)) => {
                }
                Ok(Some(root)) => break root.line,
                Err(FileError::Invalid(line, _)) => break line,
                Ok(None) | Err(_) => return,
            }
        };
        self.file.surprises.push(Surprise {
            line,
            path: Path::root(),
            kind: SurpriseKind::IgnoredDocument,
        });
    }

    /// `None` at the end of a list or map.
    fn node(&mut self, depth: usize) -> Result<Option<YamlNode<'a>>> {
        let Some((event, line)) = self.next()? else { return Ok(None) };
        check_depth(line, depth)?;
        self.spend(line, 0)?;
        let anchor = event.anchor_id();
        let content = match event {
            Event::Scalar { value, style: ScalarStyle::Plain { .. }, tag: None, .. } => {
                Content::Plain(value)
            }
            Event::Scalar { value, tag, .. } => Content::Tagged(
                value,
                tag.as_deref().and_then(name_of).map_or("str".into(), Cow::Owned),
            ),
            Event::SequenceStart { .. } => Content::List(
                std::iter::from_fn(|| self.node(depth + 1).transpose()).collect::<Result<_>>()?,
            ),
            Event::MappingStart { .. } => {
                let mut entries = Vec::new();
                while let Some(key) = self.node(depth + 1)? {
                    let value = self.node(depth + 1)?;
                    entries.push([key, value.ok_or_else(|| invalid(line, "a key has no value"))?]);
                }
                Content::Map(entries.into())
            }
            Event::Alias { anchor_id, .. } => {
                let alias = self.anchors.get(&anchor_id).map(shared);
                return alias
                    .map(Some)
                    .ok_or_else(|| invalid(line, "an anchor holds an alias of itself"));
            }
            _ => return Ok(None),
        };
        let children = match &content {
            Content::List(list) => list,
            Content::Map(entries) => entries.as_flattened(),
            _ => &[],
        };
        let height = children.iter().map(|child| child.height + 1).max().unwrap_or(0);
        check_depth(line, height)?;
        let node = YamlNode { line, height, content };
        Ok(Some(match anchor {
            Some(anchor) => shared(self.anchors.entry(anchor).insert_entry(node.into()).get()),
            None => node,
        }))
    }

    /// The value of `node`, with each alias as a copy. In go-yaml v2 whatever comes later in a map
    /// wins, be it a repeated key or a merge.
    fn expand(
        &mut self,
        node: &YamlNode,
        read: fn(Scalar) -> Result<Value, &'static str>,
    ) -> Result<Value> {
        self.spend(node.line, 0)?;
        let (written, scalar) = match node.content() {
            Content::Plain(written) => (written, Ok(Scalar::plain(written))),
            Content::Tagged(written, tag) => (written, Scalar::tagged(written, tag)),
            Content::List(list) => return list.iter().map(|it| self.expand(it, read)).collect(),
            Content::Shared(anchored) => return self.expand(anchored, read),
            Content::Map(entries) => {
                let mut map = Tree::new();
                for [key, value] in entries {
                    self.spend(key.line, key.written().len())?;
                    if key.plain() != Some("<<") {
                        map.insert(key.key()?, self.expand(value, read)?);
                        continue;
                    }
                    for merged in value.merged_maps() {
                        let Value::Object(merged) = self.expand(merged, read)? else {
                            return Err(invalid(key.line, "`<<` takes a map or a list of maps"));
                        };
                        map.extend(merged);
                    }
                }
                return Ok(map.into());
            }
        };
        self.spend(node.line, written.len())?;
        scalar.and_then(read).map_err(|why| invalid(node.line, why))
    }

    /// Notes the lines and surprises of `node`, which stands at `path` and is known to expand
    /// within the limit.
    fn note(&mut self, node: &YamlNode, path: &Path) -> Result<()> {
        if let Some((written, read)) = node.plain().and_then(|it| Some((it, Scalar::surprise(it)?)))
        {
            let kind = SurpriseKind::Value { written: written.into(), read };
            self.file.surprises.push(Surprise { line: node.line, path: path.clone(), kind });
        }
        if let Content::List(list) = node.content() {
            for (index, entry) in list.iter().enumerate() {
                self.note(entry, &path.index(index))?;
            }
        }
        for (name, MapEntry { line, value, surprises, .. }) in entries_of(node)? {
            let path = path.key(&name);
            let surprise = |kind| Surprise { line, path: path.clone(), kind };
            self.file.surprises.extend(surprises.into_iter().map(surprise));
            self.note(value, &path)?;
            self.file.lines.insert(path, line);
        }
        Ok(())
    }

    /// A few lines of aliases can stand for gigabytes.
    fn spend(&mut self, line: usize, bytes: usize) -> Result<()> {
        let room = self.room.checked_sub(bytes.max(BYTES_PER_NODE));
        self.room = room.ok_or_else(|| {
            invalid(line, format!("its values take more than {MOST_MEBIBYTES} MiB"))
        })?;
        Ok(())
    }
}

fn shared<'a>(anchored: &Rc<YamlNode<'a>>) -> YamlNode<'a> {
    YamlNode { content: Content::Shared(anchored.clone()), ..**anchored }
}

/// Empty for anything but a map.
fn entries_of<'a>(node: &'a YamlNode) -> Result<BTreeMap<String, MapEntry<'a>>> {
    let mut entries = BTreeMap::new();
    let Content::Map(written) = node.content() else { return Ok(entries) };
    let own_line = |entries: &BTreeMap<String, MapEntry>, name: &str| {
        entries.get(name).filter(|entry| !entry.is_merged).map(|entry| entry.line)
    };
    for [key, value] in written {
        if key.plain() == Some("<<") {
            for merged in value.merged_maps() {
                for (name, mut entry) in entries_of(merged)? {
                    if let Some(earlier) = own_line(&entries, &name) {
                        entry.surprises = vec![SurpriseKind::MergesOver(earlier)];
                    }
                    entries.insert(name, MapEntry { is_merged: true, ..entry });
                }
            }
            continue;
        }
        let name = key.key()?;
        let respelled = key.plain().filter(|written| name != *written);
        let respelled = respelled.map(|written| SurpriseKind::Key { written: written.into() });
        let repeats = own_line(&entries, &name).map(SurpriseKind::Repeats);
        let surprises = repeats.into_iter().chain(respelled).collect();
        entries.insert(name, MapEntry { line: key.line, value, is_merged: false, surprises });
    }
    Ok(entries)
}

fn check_depth(line: usize, levels: usize) -> Result<()> {
    if levels > DEEPEST {
        Err(invalid(line, format!("it is nested deeper than {DEEPEST} levels")))
    } else {
        Ok(())
    }
}

/// `int` for `!!int`.
fn name_of(tag: &Tag) -> Option<String> {
    tag.suffix_in_namespace("tag:yaml.org,2002:").map(Into::into)
}

fn invalid(line: usize, why: impl Into<String>) -> FileError {
    FileError::Invalid(line, why.into())
}

impl From<ScanError> for FileError {
    fn from(error: ScanError) -> Self {
        match error.kind() {
            ErrorKind::UnexpectedCharacter { .. } => {
                invalid(error.marker().line(), "a value begins with a character that needs quotes")
            }
            _ => invalid(error.marker().line(), error.info()),
        }
    }
}
