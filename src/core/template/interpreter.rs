//! Runs templates without data: every branch once, and a loop again only if one round can affect
//! the next.

use std::collections::BTreeSet;
use std::mem;

use foldhash::HashMap;

use super::heap::{Heap, Moment};
use super::parser::{Name, Operand, Pipeline, Program, Statement, Term};
use super::possible::{Atom, ContainerId, Possible, other, text};
use super::reads::{PathId, Reads, Use};

/// Of blocks, parentheses and `include`s together, which bounds the stack.
const MAX_DEPTH: usize = 128;
/// How often a template is followed into itself.
const MAX_RECURSION: usize = 2;

pub fn run(program: &Program) -> Reads {
    let mut interpreter = Interpreter {
        program,
        heap: Heap::new(),
        conditions: Vec::new(),
        condition: None,
        variables: Vec::new(),
        outermost_assigned: usize::MAX,
        loop_start: 0,
        calls: Vec::new(),
        followed: HashMap::default(),
        tpl_contexts: Possible::default(),
        in_snippet: false,
        depth: 0,
    };
    interpreter.chart();
    interpreter.heap.into_reads()
}

pub struct Interpreter<'p> {
    program: &'p Program,
    pub heap: Heap,
    /// The values that each enclosing `if` or `with` has looked at, the innermost last. A zero among
    /// them may never get as far as a `default`.
    pub conditions: Vec<BTreeSet<PathId>>,
    /// While a condition is evaluated, those that it has looked at so far.
    condition: Option<BTreeSet<PathId>>,
    /// Those in scope, the innermost last.
    variables: Vec<(Name, Possible)>,
    /// The lowest position in `variables` that changed during the innermost loop.
    outermost_assigned: usize,
    /// How many variables there were when that loop began.
    loop_start: usize,
    calls: Vec<Name>,
    /// For each template and argument, when it last ran. A run for the notes records less, and so
    /// counts apart.
    followed: HashMap<(Name, Possible, bool), Moment>,
    tpl_contexts: Possible,
    in_snippet: bool,
    depth: usize,
}

impl Interpreter<'_> {
    fn chart(&mut self) {
        let program = self.program;
        let context = Possible::from(Atom::Container(ContainerId::CONTEXT));
        // The files share their context, so what one sets in it another may read.
        self.repeat(|this| program.rendered.iter().for_each(|name| this.include(name, &context)));

        // A library's helper, or whatever else could not be followed, may call `tpl`.
        if self.heap.reads.root().is_out_of_sight() {
            self.tpl(&context);
        }
        self.in_snippet = true;
        for context in self.tpl_contexts.clone().iter() {
            let context = Possible::from(context.clone());
            for snippet in &program.snippets {
                if !self.heap.spend(1) {
                    return;
                }
                self.template(snippet, &context);
            }
        }
        if program.has_malformed_template
            || (program.has_malformed_snippet && !self.tpl_contexts.is_empty())
        {
            self.heap.give_up();
        }
    }

    /// Follows `include` and `template`.
    pub fn include(&mut self, name: &Name, argument: &Possible) {
        if !self.heap.spend(1 + argument.len()) {
            return;
        }
        let Some(bodies) = self.program.named.get(name) else {
            // A library chart defines it.
            self.heap.mark_all(argument, Use::Lent);
            return self.heap.mark_parts(argument, Use::Lost);
        };
        let call = (name.clone(), argument.clone(), self.is_in_notes());
        let last_run = self.followed.insert(call, self.heap.now());
        if last_run.is_some_and(|then| !self.heap.has_changed_since(&then)) {
            return;
        }
        if self.calls.iter().filter(|call| *call == name).count() == MAX_RECURSION {
            return self.heap.mark_parts(argument, Use::Lost);
        }
        self.calls.push(name.clone());
        bodies.iter().for_each(|body| self.template(body, argument));
        self.calls.pop();
    }

    /// Whether the file that is being rendered is only shown to the user.
    pub fn is_in_notes(&self) -> bool {
        self.calls.first().is_some_and(|file| file.ends_with("NOTES.txt"))
    }

    /// Notes that some text is rendered with `context`. Any snippet may be that text.
    pub fn tpl(&mut self, context: &Possible) {
        // A snippet that is given part of the values reads it without saying `Values`.
        self.heap.mark_parts(context, Use::Lost);
        self.tpl_contexts
            .extend(context.iter().filter(|atom| matches!(atom, Atom::Container(_))).cloned());
    }

    fn template(&mut self, body: &[Statement], argument: &Possible) {
        if !self.heap.spend(1 + argument.len()) {
            return;
        }
        let variables = mem::replace(&mut self.variables, vec![("".into(), argument.clone())]);
        let outer = (self.outermost_assigned, mem::take(&mut self.loop_start));
        self.body(body, argument);
        self.variables = variables;
        (self.outermost_assigned, self.loop_start) = outer;
    }

    fn body(&mut self, body: &[Statement], dot: &Possible) {
        self.nested(|this| {
            let scope = this.variables.len();
            for node in body {
                if !this.heap.spend(1) {
                    break;
                }
                this.node(node, dot);
            }
            this.variables.truncate(scope);
        });
    }

    fn node(&mut self, node: &Statement, dot: &Possible) {
        let scope = self.variables.len();
        match node {
            Statement::Action(pipeline) => {
                let value = self.pipeline(pipeline, dot);
                if pipeline.variables.is_empty() {
                    self.heap.mark_all(&value, Use::Printed);
                }
            }
            Statement::Choice(arms, otherwise) => {
                self.conditions.push(BTreeSet::new());
                for arm in arms {
                    // A condition can include a template that has conditions of its own.
                    let outer = self.condition.replace(BTreeSet::new());
                    let value = self.pipeline(&arm.condition, dot);
                    let looked_at = mem::replace(&mut self.condition, outer).unwrap_or_default();
                    self.conditions.last_mut().expect("it was pushed above").extend(looked_at);
                    self.heap.test(&value);
                    self.body(&arm.body, if arm.moves_dot { &value } else { dot });
                }
                self.body(otherwise, dot);
                self.conditions.pop();
                self.variables.truncate(scope);
            }
            Statement::Range(pipeline, body, otherwise) => {
                let container = self.commands(pipeline, dot);
                let entry = self.heap.entries(&container);
                for (from_last, name) in pipeline.variables.iter().rev().enumerate() {
                    self.bind(
                        name,
                        pipeline.declares,
                        &if from_last == 0 { entry.clone() } else { other() },
                    );
                }
                self.repeat(|this| this.body(body, &entry));
                self.body(otherwise, dot);
                self.variables.truncate(scope);
            }
            // Alertmanager's and Grafana's templates stand among values too, and call templates of
            // their own.
            Statement::Template(name, _)
                if self.in_snippet && !self.program.named.contains_key(name) => {}
            Statement::Template(name, argument) => {
                let argument = argument.as_ref().map(|pipeline| self.pipeline(pipeline, dot));
                self.include(name, &argument.unwrap_or_default());
            }
        }
    }

    /// Runs a loop's body. If that changed something outside it, runs it again and gives up on what
    /// is still new then.
    fn repeat(&mut self, round: impl Fn(&mut Self)) {
        let start = self.heap.now();
        let outer_first = mem::replace(&mut self.heap.first_in_loop, start.next_container);
        let outer_start = mem::replace(&mut self.loop_start, self.variables.len());
        let outer_assigned = mem::replace(&mut self.outermost_assigned, usize::MAX);
        let was_last_round = self.heap.is_last_round;

        round(self);
        if self.heap.has_changed_since(&start) || self.outermost_assigned < self.loop_start {
            self.heap.is_last_round = true;
            round(self);
        }

        self.heap.is_last_round = was_last_round;
        self.outermost_assigned = self.outermost_assigned.min(outer_assigned);
        self.loop_start = outer_start;
        self.heap.first_in_loop = outer_first;
    }

    fn pipeline(&mut self, pipeline: &Pipeline, dot: &Possible) -> Possible {
        let value = self.commands(pipeline, dot);
        for name in &pipeline.variables {
            self.bind(name, pipeline.declares, &value);
        }
        value
    }

    fn bind(&mut self, name: &Name, declares: bool, value: &Possible) {
        if !self.heap.spend(1 + value.len()) {
            return;
        }
        let Some(position) = (!declares).then(|| self.position(name)).flatten() else {
            return self.variables.push((name.clone(), value.clone()));
        };
        let added = self.variables[position].1.add(value);
        if !added.is_empty() {
            self.outermost_assigned = self.outermost_assigned.min(position);
            if self.heap.is_last_round && position < self.loop_start {
                self.heap.mark_parts(&added, Use::Lost);
            }
        }
    }

    fn position(&mut self, name: &Name) -> Option<usize> {
        let position = self.variables.iter().rposition(|(variable, _)| variable == name);
        self.heap.spend((self.variables.len() - position.unwrap_or(0)) / 4);
        position
    }

    fn commands(&mut self, pipeline: &Pipeline, dot: &Possible) -> Possible {
        let mut piped = None;
        for (head, arguments) in
            pipeline.commands.iter().filter_map(|command| command.split_first())
        {
            let mut arguments: Vec<_> =
                arguments.iter().map(|argument| self.operand(argument, dot)).collect();
            arguments.extend(piped);
            let value = match &head.term {
                _ if arguments.is_empty() => self.operand(head, dot),
                Term::Function(name) => self.call(name, &arguments),
                // A method, such as `.Files.Get`.
                _ => {
                    self.operand(head, dot);
                    self.consume(&arguments)
                }
            };
            if let Some(condition) = &mut self.condition {
                let atoms = arguments.iter().chain([&value]).flat_map(Possible::iter);
                condition.extend(atoms.filter_map(Atom::source));
            }
            piped = Some(value);
        }
        piped.unwrap_or_default()
    }

    fn operand(&mut self, operand: &Operand, dot: &Possible) -> Possible {
        if !self.heap.spend(1 + operand.fields.len()) {
            return Possible::default();
        }
        let mut value = match &operand.term {
            Term::Dot => dot.clone(),
            Term::Variable(name) => {
                self.position(name).map_or_else(other, |at| self.variables[at].1.clone())
            }
            Term::Function(name) => self.call(name, &[]),
            Term::Text(constant) => text(constant.clone()),
            Term::Number(number) => Atom::Number(*number).into(),
            Term::Literal(written) => Atom::Literal(written.clone()).into(),
            Term::Group(pipeline) => self.nested(|this| this.pipeline(pipeline, dot)),
        };
        self.heap.spend(value.len());
        for field in &operand.fields {
            match &**field {
                // The methods of Helm's `Values` type.
                "AsMap" => {}
                "Table" | "PathValue" | "YAML" => self.heap.mark_all(&value, Use::Lost),
                _ => value = self.heap.get(&value, &text(field.clone())),
            }
        }
        value
    }

    fn nested<T: Default>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth == MAX_DEPTH {
            self.heap.give_up();
            return T::default();
        }
        self.depth += 1;
        let result = run(self);
        self.depth -= 1;
        result
    }
}
