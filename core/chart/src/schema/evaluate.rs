//! Runs a compiled schema over values: first for a verdict, and only after a failure again for the reasons.

use charthouse_value::{Depth, Dict, Fault, Heap, List, Outcome, Value};

use super::Violation;
use super::data::{self, Types};
use super::dialect::Draft;
use super::keywords::{self, Shape, Step};
use super::program::{ANYTHING, Measure, NOTHING, NodeId, Program, Properties, Rule};
use super::wording::{self, Problem};

/// Reasons past this many are not gathered.
const MOST_FINDINGS: usize = 1000;

pub fn violations<'a>(program: &Program, heap: &'a Heap, values: Value<'a>) -> Outcome<Vec<Violation>> {
    let mut run = Run::new(program, heap);
    if run.check(program.root, values, &mut [])? {
        return Ok(Vec::new());
    }
    run.is_explaining = true;
    run.check(program.root, values, &mut [])?;
    let mut violations = Vec::new();
    for Finding { path, problem, is_alternative } in run.findings {
        let message = wording::describe(program, problem) + if is_alternative { wording::ALTERNATIVE } else { "" };
        let path: Vec<_> = path.into_iter().map(Step::text).collect();
        heap.account(message.len() + path.iter().map(String::len).sum::<usize>());
        heap.spend(path.len())?;
        violations.push(Violation { path, message });
    }
    violations.sort_unstable();
    violations.dedup();
    Ok(violations)
}

/// Whether a value meets one schema.
pub fn meets<'a>(program: &Program, heap: &'a Heap, node: NodeId, value: Value<'a>) -> Outcome<bool> {
    Run::new(program, heap).check(node, value, &mut [])
}

/// Whether a value meets one rule, taken by itself.
pub fn obeys<'a>(program: &Program, heap: &'a Heap, rule: &Rule, value: Value<'a>) -> Outcome<bool> {
    Run::new(program, heap).apply(rule, value, &mut [])
}

struct Finding<'p> {
    path: Vec<Step<'p>>,
    problem: Problem<'p>,
    /// Whether it is only one of several ways to fail `anyOf` or `oneOf`.
    is_alternative: bool,
}

struct Run<'p, 'a> {
    program: &'p Program,
    heap: &'a Heap,
    path: Vec<Step<'p>>,
    /// The schemas being applied, outermost first. Those from `value_start` on apply to the current value.
    scope: Vec<NodeId>,
    value_start: usize,
    is_explaining: bool,
    findings: Vec<Finding<'p>>,
}

/// For each entry or item of the value, whether a rule has evaluated it. Empty where no schema asks.
type Evaluated = [bool];

fn mark(evaluated: &mut Evaluated, index: usize) {
    if let Some(flag) = evaluated.get_mut(index) {
        *flag = true;
    }
}

fn child_count(value: Value<'_>) -> usize {
    match value {
        Value::Map(map) => map.dict.len(),
        Value::List(list) => list.len(),
        _ => 0,
    }
}

impl<'p, 'a: 'p> Run<'p, 'a> {
    fn new(program: &'p Program, heap: &'a Heap) -> Self {
        let (path, scope, findings) = Default::default();
        Self { program, heap, path, scope, value_start: 0, is_explaining: false, findings }
    }

    /// Applies a schema to the current value. What it evaluates counts only if it passes.
    fn check(&mut self, id: NodeId, value: Value<'a>, evaluated: &mut Evaluated) -> Outcome<bool> {
        let node = &self.program.nodes[id];
        self.heap.spend(2 + node.rules.len() + (self.scope.len() - self.value_start + evaluated.len()) / 8)?;
        if id == NOTHING {
            return self.fail(Problem::Forbidden);
        }
        if let Some(wanted) = node.types.filter(|wanted| !wanted.overlaps(Types::of(value))) {
            return self.fail(Problem::Type { wanted, found: Types::of(value) });
        }
        let Some(last) = node.rules.last() else { return Ok(true) };
        // Helm takes a loop for a mismatch, which another alternative can make up for.
        if self.scope[self.value_start..].contains(&id) {
            return self.fail(Problem::Loop);
        }
        if self.scope.len() >= 2 * self.heap.limits().value_depth as usize {
            return Err(self.too_deep());
        }
        let asks = matches!(last, Rule::UnevaluatedItems(_) | Rule::UnevaluatedProperties(_));
        let mut own = if asks || !evaluated.is_empty() { vec![false; child_count(value)] } else { Vec::new() };
        self.scope.push(id);
        let mut passes = true;
        for rule in &node.rules {
            passes &= self.apply(rule, value, &mut own)?;
            if self.is_done(passes) {
                break;
            }
        }
        self.scope.pop();
        // A property with a fault of its own should not be reported as unexpected too.
        if passes || self.is_explaining {
            evaluated.iter_mut().zip(own).for_each(|(outer, own)| *outer |= own);
        }
        Ok(passes)
    }

    fn is_done(&self, passes: bool) -> bool {
        !passes && (!self.is_explaining || self.findings.len() >= MOST_FINDINGS)
    }

    /// A verdict without reasons.
    fn test(&mut self, id: NodeId, value: Value<'a>, evaluated: &mut Evaluated) -> Outcome<bool> {
        let was_explaining = std::mem::take(&mut self.is_explaining);
        let passes = self.check(id, value, evaluated);
        self.is_explaining = was_explaining;
        passes
    }

    fn check_child(&mut self, id: NodeId, step: Step<'p>, child: Value<'a>) -> Outcome<bool> {
        let outer_start = std::mem::replace(&mut self.value_start, self.scope.len());
        self.path.push(step);
        let passes = self.check(id, child, &mut []);
        self.path.pop();
        self.value_start = outer_start;
        passes
    }

    fn test_child(&mut self, id: NodeId, step: Step<'p>, child: Value<'a>) -> Outcome<bool> {
        let was_explaining = std::mem::take(&mut self.is_explaining);
        let passes = self.check_child(id, step, child);
        self.is_explaining = was_explaining;
        passes
    }

    fn fail(&mut self, problem: Problem<'p>) -> Outcome<bool> {
        self.fail_at(None, problem)
    }

    #[inline(never)]
    fn fail_at(&mut self, step: Option<Step<'p>>, problem: Problem<'p>) -> Outcome<bool> {
        if self.is_explaining && self.findings.len() < MOST_FINDINGS {
            self.heap.spend(self.path.len())?;
            let path = self.path.iter().copied().chain(step).collect();
            self.findings.push(Finding { path, problem, is_alternative: false });
        }
        Ok(false)
    }

    #[cold]
    fn too_deep(&self) -> Fault {
        Fault::limit(
            "the schema's references are nested too deeply",
            "valueDepth",
            self.heap.limits().value_depth.into(),
        )
    }

    fn apply(&mut self, rule: &'p Rule, value: Value<'a>, evaluated: &mut Evaluated) -> Outcome<bool> {
        match (rule, value) {
            (Rule::Properties(properties), Value::Map(map)) => self.check_properties(properties, map.dict, evaluated),
            (Rule::Items { first, rest }, Value::List(list)) => self.check_items(first, *rest, list, evaluated),
            (Rule::Also(node) | Rule::PartOfAll(node), _) => self.check(*node, value, evaluated),
            (Rule::Dependent { node, when }, Value::Map(map)) if self.has(map.dict, when)? => {
                self.check(*node, value, evaluated)
            }
            (Rule::DynamicRef { .. } | Rule::RecursiveRef(_), _) => {
                let name_steps = if let Rule::DynamicRef { anchor, .. } = rule { anchor.len() / 16 } else { 0 };
                self.heap.spend(self.scope.len().saturating_mul(1 + name_steps))?;
                self.check(self.dynamic_target(rule), value, evaluated)
            }
            (Rule::AnyOf(nodes), _) => self.check_alternatives(nodes, false, value, evaluated),
            (Rule::OneOf(nodes), _) => self.check_alternatives(nodes, true, value, evaluated),
            (Rule::Not(node), _) => Ok(!self.test(*node, value, &mut [])? || self.fail(Problem::Breaks(rule))?),
            (Rule::If { condition, then, otherwise }, _) => {
                let branch = if self.test(*condition, value, evaluated)? { then } else { otherwise };
                self.check(*branch, value, evaluated)
            }
            (Rule::Contains { .. }, Value::List(list)) => self.check_contains(rule, list, evaluated),
            (Rule::PropertyNames(node), Value::Map(map)) => self.check_names(*node, map.dict),
            (Rule::UnevaluatedItems(node), Value::List(_)) | (Rule::UnevaluatedProperties(node), Value::Map(_)) => {
                self.check_unevaluated(*node, value, evaluated)
            }
            _ => self.assert(rule, value),
        }
    }

    /// The rules that apply no further schema.
    #[inline(never)]
    fn assert(&mut self, rule: &'p Rule, value: Value<'a>) -> Outcome<bool> {
        let heap = self.heap;
        let holds = match (rule, value) {
            (Rule::OneOfValues(allowed), _) => {
                let text = data::canonical(heap, value)?;
                heap.spend(allowed.len().saturating_mul(text.len() / 256 + 1))?;
                allowed.contains(&text)
            }
            (Rule::Format(format), Value::Str(text)) => format.accepts(heap, text)?,
            (Rule::Pattern(pattern), Value::Str(text)) => self.program.patterns[*pattern].0.is_found_in(heap, text)?,
            (&Rule::Bound { bound, side, is_exclusive }, _) => {
                bound.order_of(value).is_none_or(|order| order != side && !(is_exclusive && order.is_eq()))
            }
            (Rule::MultipleOf(unit), _) => heap.spend(200).map(|()| unit.divides(value))?,
            (Rule::Size { of: Measure::Characters, bound, side }, Value::Str(text)) => {
                heap.spend(text.len() / 8)?;
                let count: usize =
                    text.utf8_chunks().map(|run| run.valid().chars().count() + run.invalid().len()).sum();
                count.cmp(bound) != *side
            }
            (Rule::Size { of: Measure::Items, bound, side }, Value::List(_))
            | (Rule::Size { of: Measure::Properties, bound, side }, Value::Map(_)) => {
                child_count(value).cmp(bound) != *side
            }
            (Rule::UniqueItems, Value::List(list)) => {
                let Some((first, second)) = data::find_duplicate(heap, list)? else { return Ok(true) };
                return self.fail_at(Some(Step::Index(second)), Problem::Repeats(first));
            }
            (Rule::Required { names, when }, Value::Map(map))
                if when.as_deref().map_or(Ok(true), |when| self.has(map.dict, when))? =>
            {
                let mut passes = true;
                for name in names {
                    passes &=
                        self.has(map.dict, name)? || self.fail_at(Some(Step::Key(name)), Problem::Breaks(rule))?;
                }
                return Ok(passes);
            }
            (Rule::Shape(shape, draft), _) => has_shape(*shape, *draft, value, heap.depth())?,
            _ => true,
        };
        Ok(holds || self.fail(Problem::Breaks(rule))?)
    }

    fn has(&self, map: &Dict<'_>, key: &[u8]) -> Outcome<bool> {
        self.heap.spend_bytes(key.len()).map(|()| map.contains(key))
    }

    fn dynamic_target(&self, rule: &Rule) -> NodeId {
        let anchors = |id: NodeId| &self.program.anchors[self.program.nodes[id].resource];
        let mut scope = self.scope.iter().copied();
        match rule {
            Rule::DynamicRef { fallback, anchor } => {
                scope.find_map(|id| anchors(id).dynamic.get(anchor).copied()).unwrap_or(*fallback)
            }
            // Helm goes to the outermost schema in such a resource, even if that is not its root.
            Rule::RecursiveRef(fallback) => scope.find(|&id| anchors(id).is_recursive).unwrap_or(*fallback),
            _ => ANYTHING,
        }
    }

    fn check_properties(&mut self, rules: &Properties, map: &Dict<'a>, evaluated: &mut Evaluated) -> Outcome<bool> {
        let mut passes = true;
        for (index, (key, child)) in map.iter().enumerate() {
            self.heap.spend_bytes(key.text.len())?;
            let mut is_known = false;
            if let Some(&node) = rules.named.get(key.text) {
                is_known = true;
                passes &= self.check_child(node, Step::Key(key.text), child)?;
            }
            for &(pattern, node) in &rules.matching {
                if self.program.patterns[pattern].0.is_found_in(self.heap, key.text)? {
                    is_known = true;
                    passes &= self.check_child(node, Step::Key(key.text), child)?;
                }
            }
            if let Some(node) = rules.others.filter(|_| !is_known) {
                passes &= self.check_child(node, Step::Key(key.text), child)?;
            }
            if is_known || rules.others.is_some() {
                mark(evaluated, index);
            }
            if self.is_done(passes) {
                break;
            }
        }
        Ok(passes)
    }

    fn check_items(
        &mut self,
        first: &[NodeId],
        rest: Option<NodeId>,
        list: List<'a>,
        evaluated: &mut Evaluated,
    ) -> Outcome<bool> {
        let mut passes = true;
        for (index, item) in list.iter().enumerate() {
            let Some(node) = first.get(index).copied().or(rest).filter(|_| !self.is_done(passes)) else { break };
            passes &= self.check_child(node, Step::Index(index), item)?;
            mark(evaluated, index);
        }
        Ok(passes)
    }

    fn check_contains(&mut self, rule: &'p Rule, list: List<'a>, evaluated: &mut Evaluated) -> Outcome<bool> {
        let &Rule::Contains { node, fewest, most, evaluates } = rule else { return Ok(true) };
        let mut count = 0;
        for (index, item) in list.iter().enumerate() {
            if self.test_child(node, Step::Index(index), item)? {
                count += 1;
                if evaluates {
                    mark(evaluated, index);
                }
            }
        }
        Ok((fewest..=most).contains(&count) || self.fail(Problem::Breaks(rule))?)
    }

    fn check_names(&mut self, node: NodeId, map: &Dict<'a>) -> Outcome<bool> {
        let (start, mut passes) = (self.findings.len(), true);
        for (key, _) in map.iter() {
            passes &= self.check_child(node, Step::Key(key.text), Value::Str(key.text))?;
        }
        for finding in &mut self.findings[start..] {
            finding.problem = Problem::Name(Box::new(std::mem::replace(&mut finding.problem, Problem::Forbidden)));
        }
        Ok(passes)
    }

    fn check_unevaluated(&mut self, node: NodeId, value: Value<'a>, evaluated: &mut Evaluated) -> Outcome<bool> {
        self.heap.spend(evaluated.len())?;
        let children: Vec<_> = match value {
            Value::Map(map) => map.dict.iter().map(|(key, child)| (Step::Key(key.text), child)).collect(),
            Value::List(list) => list.iter().enumerate().map(|(index, item)| (Step::Index(index), item)).collect(),
            _ => Vec::new(),
        };
        let mut passes = true;
        for ((step, child), is_evaluated) in children.into_iter().zip(evaluated) {
            passes &= std::mem::replace(is_evaluated, true) || self.check_child(node, step, child)?;
        }
        Ok(passes)
    }

    fn check_alternatives(
        &mut self,
        nodes: &[NodeId],
        only_one: bool,
        value: Value<'a>,
        evaluated: &mut Evaluated,
    ) -> Outcome<bool> {
        let mut matched = None;
        for (index, &node) in nodes.iter().enumerate() {
            if !self.test(node, value, evaluated)? {
                continue;
            }
            match matched.replace(index) {
                Some(first) if only_one => return self.fail(Problem::Ambiguous(first, index)),
                _ if !only_one && evaluated.is_empty() => break,
                _ => {}
            }
        }
        if matched.is_none() && self.is_explaining {
            self.explain_alternatives(nodes, value, evaluated)?;
        }
        Ok(matched.is_some())
    }

    /// Gives the reasons of the alternatives that are for a value of this type or, if none is, the types they take.
    #[inline(never)]
    fn explain_alternatives(&mut self, nodes: &[NodeId], value: Value<'a>, evaluated: &mut Evaluated) -> Outcome<()> {
        let (start, mut types, mut candidates) = (self.findings.len(), Types::default(), 0);
        for &node in nodes {
            let before = self.findings.len();
            self.check(node, value, evaluated)?;
            match &self.findings[before..] {
                [Finding { path, problem: Problem::Type { wanted, .. }, .. }] if path.len() == self.path.len() => {
                    types = types.union(*wanted);
                    self.findings.pop();
                }
                _ => candidates += 1,
            }
        }
        match candidates {
            0 => _ = self.fail(Problem::Type { wanted: types, found: Types::of(value) })?,
            1 => {}
            _ => self.findings[start..].iter_mut().for_each(|finding| finding.is_alternative = true),
        }
        Ok(())
    }
}

/// Whether a value meets a metaschema, or a part of one.
fn has_shape(shape: Shape, draft: Draft, value: Value<'_>, depth: Depth<'_>) -> Outcome<bool> {
    let mut holds = shape.accepts(depth.heap(), value, draft)?;
    shape.for_each_schema(value, &mut |_, inner| {
        holds &= Shape::Schema.accepts(depth.heap(), inner, draft)?;
        let depth = depth.descend(child_count(inner))?;
        let Some(schema) = inner.as_table() else { return Ok(()) };
        holds &= keywords::missing_bound(schema, draft).is_none();
        for (keyword, item) in schema.iter() {
            if let Some(shape) = keywords::shape_of(keyword.text, draft) {
                holds &= has_shape(shape, draft, item, depth)?;
            }
        }
        Ok(())
    })?;
    Ok(holds)
}
