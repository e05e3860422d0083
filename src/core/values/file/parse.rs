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

/// An alias shares the node of its anchor.
struct YamlNode<'a> {
    line: usize,
    /// How many levels lie below it.
    height: usize,
    content: Content<'a>,
}

enum Content<'a> {
    Scalar {
        scalar: Scalar,
        written: Cow<'a, str>,
        is_plain: bool,
    },
    List(Vec<Rc<YamlNode<'a>>>),
    /// Sorted by key. Most maps are small, and a tree would take a kilobyte for each.
    Map(Box<[(String, MapEntry<'a>)]>),
}

#[derive(Clone)]
struct MapEntry<'a> {
    line: usize,
    value: Rc<YamlNode<'a>>,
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
        reader.note(&root, &Path::root());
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

    fn document(&mut self) -> Result<Option<Rc<YamlNode<'a>>>> {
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
                Ok(Some(root))
                    if matches!(root.content, Content::Scalar { scalar: Scalar::Null, .. }) => {}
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
    fn node(&mut self, depth: usize) -> Result<Option<Rc<YamlNode<'a>>>> {
        let Some((event, line)) = self.next()? else { return Ok(None) };
        check_depth(line, depth)?;
        self.spend(line, 0)?;
        let anchor = event.anchor_id();
        let content = match event {
            Event::Scalar { value, style, tag, .. } => {
                let is_plain = matches!(style, ScalarStyle::Plain { .. }) && tag.is_none();
                let scalar = match is_plain {
                    true => Ok(Scalar::plain(&value)),
                    false => Scalar::tagged(
                        &value,
                        tag.as_deref().and_then(name_of).as_deref().unwrap_or("str"),
                    ),
                };
                Content::Scalar {
                    scalar: scalar.map_err(|why| invalid(line, why))?,
                    written: value,
                    is_plain,
                }
            }
            Event::SequenceStart { .. } => Content::List(
                std::iter::from_fn(|| self.node(depth + 1).transpose()).collect::<Result<_>>()?,
            ),
            Event::MappingStart { .. } => {
                Content::Map(self.entries(depth + 1)?.into_iter().collect())
            }
            Event::Alias { anchor_id, .. } => {
                let anchored = self.anchors.get(&anchor_id).cloned();
                return anchored
                    .map(Some)
                    .ok_or_else(|| invalid(line, "an anchor holds an alias of itself"));
            }
            _ => return Ok(None),
        };
        let height = match &content {
            Content::Scalar { .. } => 0,
            Content::List(list) => list.iter().map(|entry| entry.height + 1).max().unwrap_or(0),
            Content::Map(entries) => {
                entries.iter().map(|(_, entry)| entry.value.height + 1).max().unwrap_or(0)
            }
        };
        check_depth(line, height)?;
        let node = Rc::new(YamlNode { line, height, content });
        self.anchors.extend(anchor.map(|anchor| (anchor, node.clone())));
        Ok(Some(node))
    }

    /// In go-yaml v2 whatever comes later wins, be it a repeated key or a merge.
    fn entries(&mut self, depth: usize) -> Result<BTreeMap<String, MapEntry<'a>>> {
        let mut entries: BTreeMap<String, MapEntry> = BTreeMap::new();
        let own_line = |entries: &BTreeMap<String, MapEntry>, name: &str| {
            entries.get(name).filter(|entry| !entry.is_merged).map(|entry| entry.line)
        };
        while let Some((key, value)) = self.node(depth)?.map(|key| (key, self.node(depth))) {
            let (line, value) =
                (key.line, value?.ok_or_else(|| invalid(key.line, "a key has no value"))?);
            let Content::Scalar { scalar, written, is_plain } = &key.content else {
                return Err(invalid(
                    line,
                    "a key is a list or a map; if this is a {{ template }}, quote it",
                ));
            };
            if *is_plain && written == "<<" {
                for (name, mut entry) in self.merged(&value, line)? {
                    if let Some(earlier) = own_line(&entries, &name) {
                        entry.surprises = vec![SurpriseKind::MergesOver(earlier)];
                    }
                    entries.insert(name, MapEntry { is_merged: true, ..entry });
                }
                continue;
            }
            let name = scalar.key().map_err(|why| invalid(line, why))?;
            let respelled = (*is_plain && name != *written)
                .then(|| SurpriseKind::Key { written: written.to_string() });
            let surprises = own_line(&entries, &name)
                .map(SurpriseKind::Repeats)
                .into_iter()
                .chain(respelled)
                .collect();
            entries.insert(name, MapEntry { line, value, is_merged: false, surprises });
        }
        Ok(entries)
    }

    /// What `<<: source` brings, the winners last: of several maps, the first wins.
    fn merged(
        &mut self,
        source: &Rc<YamlNode<'a>>,
        line: usize,
    ) -> Result<Vec<(String, MapEntry<'a>)>> {
        let maps = if let Content::List(maps) = &source.content {
            maps
        } else {
            std::slice::from_ref(source)
        };
        let mut merged = Vec::new();
        for map in maps.iter().rev() {
            let Content::Map(entries) = &map.content else {
                return Err(invalid(line, "`<<` takes a map or a list of maps"));
            };
            for (name, entry) in entries {
                self.spend(line, name.len())?;
                merged.push((name.clone(), entry.clone()));
            }
        }
        Ok(merged)
    }

    /// The value of `node`, with each alias as a copy.
    fn expand(
        &mut self,
        node: &YamlNode,
        read: fn(&Scalar) -> Result<Value, &'static str>,
    ) -> Result<Value> {
        self.spend(node.line, 0)?;
        match &node.content {
            Content::Scalar { scalar, written, .. } => {
                self.spend(node.line, written.len())?;
                read(scalar).map_err(|why| invalid(node.line, why))
            }
            Content::List(list) => list.iter().map(|entry| self.expand(entry, read)).collect(),
            Content::Map(entries) => {
                let mut map = Tree::new();
                for (name, MapEntry { line, value, .. }) in entries {
                    self.spend(*line, name.len())?;
                    map.insert(name.clone(), self.expand(value, read)?);
                }
                Ok(map.into())
            }
        }
    }

    /// Notes the lines and surprises of `node`, which stands at `path` and is known to expand
    /// within the limit.
    fn note(&mut self, node: &YamlNode, path: &Path) {
        match &node.content {
            Content::Scalar { scalar, written, is_plain } => {
                if let Some(read) = scalar
                    .value()
                    .ok()
                    .filter(|read| *is_plain && !scalar.is_faithful(written, read))
                {
                    let kind = SurpriseKind::Value { written: written.to_string(), read };
                    self.file.surprises.push(Surprise {
                        line: node.line,
                        path: path.clone(),
                        kind,
                    });
                }
            }
            Content::List(list) => list
                .iter()
                .enumerate()
                .for_each(|(index, entry)| self.note(entry, &path.index(index))),
            Content::Map(entries) => {
                for &(ref name, MapEntry { line, ref value, ref surprises, .. }) in entries {
                    let path = path.key(name);
                    let surprise = |kind| Surprise { line, path: path.clone(), kind };
                    self.file.surprises.extend(surprises.iter().cloned().map(surprise));
                    self.note(value, &path);
                    self.file.lines.insert(path, line);
                }
            }
        }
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
