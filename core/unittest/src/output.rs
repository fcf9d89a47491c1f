//! What a render leaves for the assertions: each template's documents, or an error.

use charthouse_chart::{File, Refusal};
use charthouse_value::Heap;

use crate::files::{join, split_folder};
use crate::selection::full_path;
use crate::suite::Suite;
use crate::yaml::{self, Data, Flaw, Node};

/// The only key of the document that stands for a text file or an error.
pub const RAW: &str = "raw";

/// What tells the files apart in the input and the output of a post-renderer.
const MARK: &str = "#### file: ";

/// The only file that is left when a post-renderer drops the marks.
const WHOLE: &str = "manifest.yaml";

#[derive(Default)]
pub struct Output<'o> {
    /// What the suite's wildcards stand for. Not all have documents.
    pub templates: Vec<&'o str>,
    pub files: Vec<Parsed<'o>>,
    /// In Helm's words.
    failure: Option<&'o str>,
    /// Whether the failure is a document of some template.
    is_placed: bool,
    /// The file that every assertion applies to, whatever it names.
    pub whole: Option<&'o str>,
}

pub struct Parsed<'o> {
    pub path: &'o str,
    pub text: &'o [u8],
    documents: Vec<Node<'o>>,
}

/// A file whose text is not YAML.
pub struct Unreadable<'o> {
    pub path: &'o str,
    pub text: &'o [u8],
    pub flaw: Flaw,
}

pub type Texts<'o> = Vec<(&'o str, &'o [u8])>;

fn raw_document<'o>(heap: &'o Heap, text: &'o str) -> Node<'o> {
    Node::new(Data::Map(heap.copy_slice(&[(Node::str(RAW), Node::str(text))])))
}

impl<'o> Output<'o> {
    /// `post_rendered` stands in for the texts that the templates wrote.
    pub fn rendered(
        heap: &'o Heap,
        chart: &str,
        written: &Texts<'o>,
        post_rendered: Option<&'o [u8]>,
        crds: &'o [File],
    ) -> Result<Self, Unreadable<'o>> {
        let templates =
            written.iter().map(|&(path, _)| path).chain(crds.iter().map(|file| file.path.as_str())).collect();
        let mut output = Self { templates, ..Self::default() };
        let as_yaml = |path, text| match yaml::read_documents(heap, text) {
            Ok(documents) => Ok(Parsed { path, text, documents }),
            Err(flaw) => Err(Unreadable { path, text, flaw }),
        };
        for file in crds {
            output.files.push(as_yaml(&file.path, &file.data)?);
        }
        for &(path, text) in post_rendered.map(split_marked).as_ref().unwrap_or(written) {
            let path = within(heap, chart, path);
            let name = split_folder(path).1;
            // Files of other kinds cannot be asserted on.
            match name.strip_suffix(".j2").unwrap_or(name).rsplit_once('.').map_or("", |(_, extension)| extension) {
                "yaml" | "yml" | "tpl" => output.files.push(as_yaml(path, text)?),
                "" if name.ends_with(".j2") => output.files.push(as_yaml(path, text)?),
                "txt" => {
                    let documents = vec![raw_document(heap, heap.str(&String::from_utf8_lossy(text)))];
                    output.files.push(Parsed { path, text, documents });
                }
                _ => {}
            }
        }
        if let (Some(_), [only]) = (post_rendered, &output.files[..]) {
            output.whole = only.path.ends_with(WHOLE).then_some(only.path);
        }
        Ok(output)
    }

    /// If a test expects a failure, the plugin makes the end of its text the document of the template that it names.
    pub fn refused(heap: &'o Heap, suite: &Suite<'_>, refusal: &'o Refusal, is_expected: bool) -> Self {
        let mut output = Self { failure: Some(&refusal.helm_wording), ..Self::default() };
        let Some((file, message)) = cut(&refusal.helm_wording).filter(|_| is_expected && refusal.is_from_template)
        else {
            return output;
        };
        output.is_placed = true;
        output.templates = match &suite.templates[..] {
            _ if !split_folder(file).1.starts_with('_') => vec![file],
            [] => vec![heap.str(&full_path(suite.route, "**"))],
            names => names.iter().map(|name| heap.str(&full_path(suite.route, name))).collect(),
        };
        let chart = suite.route.split('/').next().unwrap_or_default();
        let document = raw_document(heap, message);
        let parsed = |&path| Parsed { path: within(heap, chart, path), text: b"", documents: vec![document] };
        output.files = output.templates.iter().map(parsed).collect();
        output
    }

    /// A Jinja template may be named with or without its `.j2`.
    pub fn file(&self, path: &str) -> Option<&Parsed<'o>> {
        let is_twin = |long: &str, short| long.strip_suffix(".j2") == Some(short);
        let find_twin = || self.files.iter().find(|file| is_twin(file.path, path) || is_twin(path, file.path));
        self.files.iter().rfind(|file| file.path == path).or_else(find_twin)
    }

    pub fn documents(&self, path: &str) -> Option<&[Node<'o>]> {
        self.file(path).map(|file| &file.documents[..])
    }

    pub fn failure(&self) -> Option<&'o str> {
        self.failure
    }

    /// A failure that belongs to no template, such as a violated schema.
    pub fn unplaced_failure(&self) -> Option<&'o str> {
        self.failure.filter(|_| !self.is_placed)
    }
}

fn within<'o>(heap: &'o Heap, chart: &str, path: &'o str) -> &'o str {
    if path.starts_with(chart) { path } else { heap.str(&join(chart, path)) }
}

/// The file and the message that the plugin finds in an error of the form `...: FILE:LINE:COLUMN...: MESSAGE` or
/// `... (FILE:LINE:COLUMN...: MESSAGE`.
fn cut(error: &str) -> Option<(&str, &str)> {
    let after = |text: &'_ str, mark: &str| {
        text.match_indices(mark).map(|(at, _)| at + mark.len()).find(|&end| end > mark.len())
    };
    let (file, message) = [": ", " ("].into_iter().find_map(|opening| {
        let rest = &error[after(error, opening)?..];
        let (file, rest) = rest.match_indices(':').filter(|&(at, _)| at > 0).find_map(|(at, _)| {
            let column = rest[at + 1..].trim_start_matches(|it: char| it.is_ascii_digit());
            // Only one digit of the column is taken. So after a column of one digit the message starts at the second
            // `: `, and after a longer one at the first.
            let after_digit = column.strip_prefix(':')?.strip_prefix(|it: char| it.is_ascii_digit())?;
            (column.len() < rest.len() - at - 1).then_some((&rest[..at], after_digit))
        })?;
        Some((file, &rest[after(rest, ": ")?..])).filter(|(_, message)| !message.is_empty())
    })?;
    // Of several lines, it drops the first.
    Some((file, error.split_once('\n').map_or(message, |(_, rest)| rest)))
}

/// The input of a post-renderer.
pub fn marked(written: &Texts<'_>) -> Vec<u8> {
    written
        .iter()
        .flat_map(|(path, text)| [b"---\n", MARK.as_bytes(), path.as_bytes(), b"\n", text.trim_ascii(), b"\n"])
        .collect::<Vec<_>>()
        .concat()
}

fn split_marked(text: &[u8]) -> Texts<'_> {
    let opening = ["---\n", MARK.trim_end()].concat();
    let mut cuts: Vec<usize> =
        [0].into_iter().chain(memchr::memmem::find_iter(text, &opening)).chain([text.len()]).collect();
    cuts.dedup();
    let file = |ends: &[usize]| {
        let block = &text[ends[0]..ends[1]];
        let name = &block[memchr::memmem::find(block, MARK.as_bytes())? + MARK.len()..];
        let (name, rest) = name.split_at(memchr::memchr(b'\n', name).unwrap_or(name.len()));
        Some((
            str::from_utf8(name).ok()?,
            if block.starts_with(opening.as_bytes()) { rest.get(1..).unwrap_or_default() } else { block },
        ))
    };
    let files: Texts<'_> = cuts.windows(2).filter_map(file).collect();
    if files.is_empty() { vec![(WHOLE, text)] } else { files }
}
