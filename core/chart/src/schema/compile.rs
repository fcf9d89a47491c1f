//! Turns the schemas that the root can reach into rules. Their form has been checked.

use std::cmp::Ordering::{Greater, Less};

use charthouse_template::Pattern;
use charthouse_value::{Dict, Heap, Outcome, Value};
use rustc_hash::FxHashMap;

use super::data::{self, Types};
use super::dialect::{Dialect, Draft, Vocabulary};
use super::documents::{Documents, ResourceId, Target, address};
use super::number::Number;
use super::program::{ANYTHING, Anchors, Measure, NOTHING, Name, Node, NodeId, Program, Properties, Rule};
use super::{formats, invalid, keywords, uri};

pub fn compile<'a>(heap: &'a Heap, text: &'a [u8], fetch: super::Fetch<'a>) -> Outcome<Program> {
    let mut compiler = Compiler {
        heap,
        documents: Documents::new(heap, text, fetch)?,
        nodes: vec![Node::default(), Node::default()],
        known: FxHashMap::default(),
        waiting: Vec::new(),
        patterns: Vec::new(),
        pattern_numbers: FxHashMap::default(),
        anchors: FxHashMap::default(),
    };
    let root = compiler.node(compiler.documents.resources[0].root);
    while let Some((id, schema)) = compiler.waiting.pop() {
        compiler.nodes[id] = compiler.compile(schema)?;
    }
    let anchors = (0..compiler.documents.resources.len()).map(|id| compiler.anchors.remove(&id).unwrap_or_default());
    Ok(Program { root, anchors: anchors.collect(), nodes: compiler.nodes, patterns: compiler.patterns })
}

struct Compiler<'a> {
    heap: &'a Heap,
    documents: Documents<'a>,
    nodes: Vec<Node>,
    /// By the address of the schema.
    known: FxHashMap<usize, NodeId>,
    waiting: Vec<(NodeId, &'a Dict<'a>)>,
    patterns: Vec<(Pattern, Name)>,
    pattern_numbers: FxHashMap<&'a [u8], usize>,
    anchors: FxHashMap<ResourceId, Anchors>,
}

/// The schema that is being compiled.
#[derive(Clone, Copy)]
struct Source<'a> {
    schema: &'a Dict<'a>,
    resource: ResourceId,
    dialect: Dialect,
}

fn items(value: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    let items = if let Value::List(list) = value { list.items } else { &[] };
    items.iter().map(std::cell::Cell::get)
}

fn entries(value: Value<'_>) -> impl Iterator<Item = (&[u8], Value<'_>)> {
    value.as_table().into_iter().flat_map(Dict::iter).map(|(key, item)| (key.text, item))
}

fn names(value: Value<'_>) -> Vec<Name> {
    items(value).filter_map(Value::as_str).map(Name::from).collect()
}

impl<'a> Compiler<'a> {
    /// The number that a schema has or will have.
    fn node(&mut self, value: Value<'a>) -> NodeId {
        match value {
            Value::Bool(false) => NOTHING,
            Value::Map(map) if !map.dict.is_empty() => *self.known.entry(address(map.dict)).or_insert_with(|| {
                self.waiting.push((self.nodes.len(), map.dict));
                self.nodes.push(Node::default());
                self.nodes.len() - 1
            }),
            _ => ANYTHING,
        }
    }

    fn nodes(&mut self, list: Value<'a>) -> Vec<NodeId> {
        items(list).map(|item| self.node(item)).collect()
    }

    fn node_at(&mut self, source: Source<'a>, keyword: &str) -> Option<NodeId> {
        source.schema.get(keyword).map(|value| self.node(value))
    }

    fn pattern(&mut self, text: &'a [u8]) -> Outcome<usize> {
        if let Some(&number) = self.pattern_numbers.get(text) {
            return Ok(number);
        }
        let pattern = Pattern::new(self.heap, text).map_err(|fault| match fault.is_limit() {
            true => fault,
            false => invalid(format!("the pattern {:?} is malformed: {fault}", String::from_utf8_lossy(text))),
        })?;
        self.patterns.push((pattern, text.into()));
        self.pattern_numbers.insert(text, self.patterns.len() - 1);
        Ok(self.patterns.len() - 1)
    }

    fn compile(&mut self, schema: &'a Dict<'a>) -> Outcome<Node> {
        let resource = self.documents.owner(schema);
        let dialect = self.documents.resources[resource].dialect;
        self.enter_resource(resource);
        self.heap.account(schema.len() * size_of::<Rule>());
        self.heap.spend(schema.len() * 4)?;
        let source = Source { schema, resource, dialect };
        let is_only_reference = dialect.draft < Draft::V2019 && schema.contains("$ref");
        let mut node = Node { resource, ..Node::default() };
        let mut properties = None;
        for (keyword, value) in schema.iter().map(|(key, value)| (key.text, value)) {
            let is_const = keyword == b"const" && dialect.draft > Draft::V4;
            // Before 2019, `$ref` hides its siblings, but Helm still checks `const`.
            let is_hidden = is_only_reference && keyword != b"$ref";
            if !is_const && (is_hidden || keywords::shape_of(keyword, dialect.draft).is_none()) {
                continue;
            }
            match keyword {
                b"description" | b"title" => {}
                b"$ref" | b"$dynamicRef" | b"$recursiveRef" => node.rules.push(self.reference(source, keyword, value)?),
                b"format" if dialect.has(Vocabulary::Format) => {
                    node.rules.extend(value.as_str().and_then(formats::named).map(Rule::Format));
                }
                b"type" if dialect.has(Vocabulary::Validation) => {
                    node.types = items(value).chain([value]).filter_map(Types::named).reduce(Types::union);
                }
                b"properties" | b"patternProperties" | b"additionalProperties"
                    if dialect.has(Vocabulary::Applicator) =>
                {
                    self.add_properties(properties.get_or_insert_default(), keyword, value)?;
                }
                _ => {
                    if dialect.has(Vocabulary::Validation) {
                        self.add_assertion(&mut node.rules, source, keyword, value)?;
                    }
                    if dialect.has(Vocabulary::Applicator) {
                        self.add_applicator(&mut node.rules, source, keyword, value);
                    }
                }
            }
        }
        node.rules.extend(properties.map(|properties| Rule::Properties(Box::new(properties))));
        if dialect.draft >= Draft::V2019 && dialect.has(Vocabulary::Unevaluated) {
            node.rules.extend(self.node_at(source, "unevaluatedItems").map(Rule::UnevaluatedItems));
            node.rules.extend(self.node_at(source, "unevaluatedProperties").map(Rule::UnevaluatedProperties));
        }
        Ok(node)
    }

    /// Once any schema of a resource is in use, so are its root and its dynamic anchors.
    fn enter_resource(&mut self, id: ResourceId) {
        if self.anchors.contains_key(&id) {
            return;
        }
        let resource = &self.documents.resources[id];
        let (root, dynamic) = (resource.root, resource.dynamic_anchors.clone());
        let is_recursive = resource.dialect.draft == Draft::V2019 && is_recursive_anchor(root);
        self.node(root);
        let dynamic = dynamic.into_iter().map(|(name, schema)| (name.into(), self.node(schema))).collect();
        self.anchors.insert(id, Anchors { dynamic, is_recursive });
    }

    fn reference(&mut self, source: Source<'a>, keyword: &[u8], value: Value<'a>) -> Outcome<Rule> {
        let reference = String::from_utf8_lossy(value.as_str().unwrap_or_default());
        let target = match self.documents.resolve(source.resource, &reference)? {
            Target::Schema(target) => target,
            Target::Metaschema(shape, draft) => return Ok(Rule::Shape(shape, draft)),
        };
        let node = self.node(target);
        let anchor = || target.as_table()?.get("$dynamicAnchor")?.as_str();
        Ok(match keyword {
            b"$recursiveRef" if is_recursive_anchor(target) => Rule::RecursiveRef(node),
            b"$dynamicRef"
                if let Some(anchor) = anchor().filter(|&name| name == uri::split_fragment(&reference).1.as_bytes()) =>
            {
                Rule::DynamicRef { fallback: node, anchor: anchor.into() }
            }
            _ => Rule::Also(node),
        })
    }

    fn add_properties(&mut self, properties: &mut Properties, keyword: &[u8], value: Value<'a>) -> Outcome<()> {
        match keyword {
            b"properties" => {
                properties.named.reserve(value.as_table().map_or(0, Dict::len));
                properties.named.extend(entries(value).map(|(name, item)| (name.into(), self.node(item))));
            }
            b"patternProperties" => {
                for (pattern, item) in entries(value) {
                    properties.matching.push((self.pattern(pattern)?, self.node(item)));
                }
            }
            _ => properties.others = Some(self.node(value)),
        }
        Ok(())
    }

    fn add_assertion(
        &mut self,
        rules: &mut Vec<Rule>,
        source: Source<'a>,
        keyword: &[u8],
        value: Value<'a>,
    ) -> Outcome<()> {
        let number = Number::of(value);
        let bound = |side, is_exclusive| number.map(|bound| Rule::Bound { bound, side, is_exclusive });
        let size = |of, side| number.map(|bound| Rule::Size { of, bound: bound.nearest as usize, side });
        let flag = |keyword: &str| matches!(source.schema.get(keyword), Some(Value::Bool(true)));
        let rule = match keyword {
            b"const" => Some(Rule::OneOfValues(vec![data::canonical(self.heap, value)?])),
            b"enum" => Some(Rule::OneOfValues(
                items(value).map(|item| data::canonical(self.heap, item)).collect::<Outcome<_>>()?,
            )),
            b"pattern" => Some(Rule::Pattern(self.pattern(value.as_str().unwrap_or_default())?)),
            b"minimum" => bound(Less, flag("exclusiveMinimum")),
            b"maximum" => bound(Greater, flag("exclusiveMaximum")),
            b"exclusiveMinimum" => bound(Less, true),
            b"exclusiveMaximum" => bound(Greater, true),
            b"multipleOf" => number.map(Rule::MultipleOf),
            b"minLength" => size(Measure::Characters, Less),
            b"maxLength" => size(Measure::Characters, Greater),
            b"minItems" => size(Measure::Items, Less),
            b"maxItems" => size(Measure::Items, Greater),
            b"minProperties" => size(Measure::Properties, Less),
            b"maxProperties" => size(Measure::Properties, Greater),
            b"uniqueItems" => value.is_true().then_some(Rule::UniqueItems),
            b"required" => Some(Rule::Required { names: names(value), when: None }),
            b"dependentRequired" => {
                self.add_dependencies(rules, value);
                None
            }
            _ => None,
        };
        rules.extend(rule);
        Ok(())
    }

    fn add_applicator(&mut self, rules: &mut Vec<Rule>, source: Source<'a>, keyword: &[u8], value: Value<'a>) {
        let draft = source.dialect.draft;
        match (keyword, value) {
            (b"allOf", _) => rules.extend(self.nodes(value).into_iter().map(Rule::PartOfAll)),
            (b"anyOf", _) => rules.push(Rule::AnyOf(self.nodes(value))),
            (b"oneOf", _) => rules.push(Rule::OneOf(self.nodes(value))),
            (b"not", _) => rules.push(Rule::Not(self.node(value))),
            (b"if", _) => {
                // Helm never looks at a branch that cannot be taken.
                let mut branch = |keyword, taken| match value {
                    Value::Bool(flag) if flag != taken => ANYTHING,
                    _ => self.node_at(source, keyword).unwrap_or(ANYTHING),
                };
                let (then, otherwise) = (branch("then", true), branch("else", false));
                rules.push(Rule::If { condition: self.node(value), then, otherwise });
            }
            (b"items" | b"prefixItems", Value::List(_)) => {
                let rest = self.node_at(source, if draft == Draft::V2020 { "items" } else { "additionalItems" });
                rules.push(Rule::Items { first: self.nodes(value), rest });
            }
            (b"items", _) if draft < Draft::V2020 || !source.schema.contains("prefixItems") => {
                rules.push(Rule::Items { first: Vec::new(), rest: Some(self.node(value)) });
            }
            (b"contains", _) => {
                let has_counts = draft >= Draft::V2019 && source.dialect.has(Vocabulary::Validation);
                let count =
                    |keyword: &str| Some(data::as_number(source.schema.get(keyword).filter(|_| has_counts)?)? as usize);
                let (fewest, most) = (count("minContains").unwrap_or(1), count("maxContains").unwrap_or(usize::MAX));
                rules.push(Rule::Contains { node: self.node(value), fewest, most, evaluates: draft == Draft::V2020 });
            }
            (b"propertyNames", _) => rules.push(Rule::PropertyNames(self.node(value))),
            // Helm honours `dependencies` even in the drafts that replaced it.
            (b"dependencies" | b"dependentSchemas", _) => self.add_dependencies(rules, value),
            _ => {}
        }
    }

    fn add_dependencies(&mut self, rules: &mut Vec<Rule>, value: Value<'a>) {
        rules.extend(entries(value).map(|(when, item)| match item {
            Value::List(_) => Rule::Required { names: names(item), when: Some(when.into()) },
            _ => Rule::Dependent { node: self.node(item), when: when.into() },
        }));
    }
}

fn is_recursive_anchor(schema: Value<'_>) -> bool {
    matches!(schema.as_table().and_then(|schema| schema.get("$recursiveAnchor")), Some(Value::Bool(true)))
}
