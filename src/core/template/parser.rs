//! The syntax tree of a chart's templates, after the grammar of Go's `text/template/parse`.

use std::iter::Peekable;
use std::rc::Rc;
use std::{mem, vec};

use foldhash::HashMap;

use super::is_snippet;
use super::lexer::{LONGEST_NAME, Lexeme, Lexer, Malformed};

/// Of blocks and parentheses together. Chains of `else if` do not count.
const MAX_NESTING: usize = 64;
/// Of a snippet that does not parse.
const MAX_STRAY_PATHS: usize = 256;
/// In a whole chart, which bounds the memory of its tree.
const MAX_TOKENS: usize = 1_000_000;

pub type Name = Rc<str>;
pub type Body = Vec<Statement>;

pub enum Statement {
    Action(Pipeline),
    /// `if` or `with` and each `else if` or `else with` after it, then the body of `else`.
    Choice(Vec<Arm>, Body),
    /// The loop, then the body of `else`.
    Range(Pipeline, Body, Body),
    Template(Name, Option<Pipeline>),
}

pub struct Arm {
    pub condition: Pipeline,
    pub moves_dot: bool,
    pub body: Body,
}

pub struct Pipeline {
    pub variables: Vec<Name>,
    /// `:=` rather than `=`.
    pub declares: bool,
    /// Each is a function or a value, then its arguments.
    pub commands: Vec<Vec<Operand>>,
}

pub struct Operand {
    pub term: Term,
    pub fields: Vec<Name>,
}

pub enum Term {
    Dot,
    Variable(Name),
    /// Also `false` and `nil`.
    Function(Name),
    Text(Name),
    /// One that can be a position in a list.
    Number(usize),
    /// `true` or any other number, as it is written.
    Literal(Name),
    Group(Pipeline),
}

/// All that Helm could execute for one chart.
#[derive(Default)]
pub struct Program {
    /// Files and `define`s. Which of several with one name wins does not matter here, so all are
    /// kept.
    pub named: HashMap<Name, Vec<Body>>,
    /// The files that Helm renders by itself.
    pub rendered: Vec<Name>,
    pub snippets: Vec<Body>,
    pub has_malformed_template: bool,
    /// Text that names `.Values` and is no template by itself may be a piece of one.
    pub has_malformed_snippet: bool,
    /// String constants that are snippets, still to be parsed.
    constants: Vec<Name>,
    tokens: usize,
}

impl Program {
    pub fn parse<'a>(
        templates: impl IntoIterator<Item = (&'a str, &'a str)>,
        snippets: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let mut program = Self::default();
        for (name, text) in templates {
            match Parser::parse(text, &mut program) {
                Ok(body) => program.add_file(name.into(), body),
                Err(Malformed) => program.has_malformed_template = true,
            }
        }
        for text in snippets.into_iter().filter(|text| is_snippet(text)) {
            program.add_snippet(text);
        }
        for text in mem::take(&mut program.constants) {
            program.add_snippet(&text);
        }
        program.has_malformed_snippet |=
            program.constants.iter().any(|text| text.contains(".Values"));
        program
    }

    fn add_file(&mut self, name: Name, body: Body) {
        if !name.rsplit('/').next().is_some_and(|file| file.starts_with('_')) {
            self.rendered.push(name.clone());
        }
        self.named.entry(name).or_default().push(body);
    }

    fn add_snippet(&mut self, text: &str) {
        match Parser::parse(text, self) {
            Ok(body) => self.snippets.push(body),
            Err(Malformed) if text.contains(".Values") => {
                self.has_malformed_snippet = true;
                // It may be a piece of a template that spans several values. Its paths still count.
                for (start, _) in text.match_indices(".Values.").take(MAX_STRAY_PATHS) {
                    let is_in_path = |c: char| c.is_alphanumeric() || "._".contains(c);
                    let path = text[start..].split(|c| !is_in_path(c)).next().unwrap_or_default();
                    let body = Parser::parse(&format!("{{{{ if {path} }}}}{{{{ end }}}}"), self);
                    self.snippets.extend(body);
                }
            }
            Err(Malformed) => {}
        }
    }
}

/// What ended a body. The rest of an `else` action is still to be read.
#[derive(PartialEq)]
enum Terminator {
    End,
    Else,
    EndOfText,
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    action: Peekable<vec::IntoIter<Lexeme<'a>>>,
    depth: usize,
    program: &'a mut Program,
}

impl<'a> Parser<'a> {
    fn parse(text: &'a str, program: &'a mut Program) -> Result<Body, Malformed> {
        Self {
            lexer: Lexer::new(text),
            action: Vec::new().into_iter().peekable(),
            depth: 0,
            program,
        }
        .body_until(Terminator::EndOfText)
    }

    fn body_until(&mut self, wanted: Terminator) -> Result<Body, Malformed> {
        let (body, ending) = self.body()?;
        if ending == wanted { Ok(body) } else { Err(Malformed) }
    }

    fn body(&mut self) -> Result<(Body, Terminator), Malformed> {
        self.nested(|parser| {
            let mut body = Vec::new();
            while parser.next_action()? {
                if parser.eat(Lexeme::Word("end")) {
                    return Ok((body, Terminator::End));
                }
                if parser.eat(Lexeme::Word("else")) {
                    return Ok((body, Terminator::Else));
                }
                body.extend(parser.node()?);
            }
            Ok((body, Terminator::EndOfText))
        })
    }

    fn next_action(&mut self) -> Result<bool, Malformed> {
        if self.action.peek().is_some() {
            return Err(Malformed);
        }
        let Some(tokens) = self.lexer.action(MAX_TOKENS - self.program.tokens)? else {
            return Ok(false);
        };
        self.program.tokens = MAX_TOKENS.min(self.program.tokens + tokens.len());
        self.action = tokens.into_iter().peekable();
        Ok(true)
    }

    fn node(&mut self) -> Result<Option<Statement>, Malformed> {
        if matches!(self.action.peek(), Some(Lexeme::Word("if" | "with"))) {
            return self.choice().map(Some);
        }
        if self.eat(Lexeme::Word("range")) {
            let pipeline = self.pipeline()?;
            let (body, ending) = self.body()?;
            return Ok(Some(Statement::Range(pipeline, body, self.otherwise(ending)?)));
        }
        let keyword = self
            .action
            .next_if(|token| matches!(token, Lexeme::Word("define" | "block" | "template")));
        let Some(Lexeme::Word(keyword)) = keyword else {
            return Ok(Some(Statement::Action(self.pipeline()?)));
        };
        let name = match self.action.next() {
            Some(Lexeme::Text(name)) if name.len() <= LONGEST_NAME => name,
            _ => return Err(Malformed),
        };
        let argument = self.action.peek().is_some().then(|| self.pipeline()).transpose()?;
        if keyword != "template" {
            let body = self.body_until(Terminator::End)?;
            self.program.named.entry(name.clone()).or_default().push(body);
        }
        Ok((keyword != "define").then_some(Statement::Template(name, argument)))
    }

    fn choice(&mut self) -> Result<Statement, Malformed> {
        let mut arms = Vec::new();
        loop {
            let moves_dot = self.action.next() == Some(Lexeme::Word("with"));
            let condition = self.pipeline()?;
            let (body, ending) = self.body()?;
            arms.push(Arm { condition, moves_dot, body });
            if ending != Terminator::Else
                || !matches!(self.action.peek(), Some(Lexeme::Word("if" | "with")))
            {
                return Ok(Statement::Choice(arms, self.otherwise(ending)?));
            }
        }
    }

    fn otherwise(&mut self, ending: Terminator) -> Result<Body, Malformed> {
        match ending {
            Terminator::End => Ok(Body::new()),
            Terminator::Else => self.body_until(Terminator::End),
            Terminator::EndOfText => Err(Malformed),
        }
    }

    fn pipeline(&mut self) -> Result<Pipeline, Malformed> {
        let mut pipeline =
            Pipeline { variables: Vec::new(), declares: false, commands: Vec::new() };
        let mut command = self.command()?;
        while let Some(sign) =
            self.action.next_if(|t| matches!(t, Lexeme::Comma | Lexeme::Declare | Lexeme::Assign))
        {
            let [Operand { term: Term::Variable(name), .. }] = &command[..] else {
                return Err(Malformed);
            };
            pipeline.variables.push(name.clone());
            pipeline.declares = sign == Lexeme::Declare;
            command = self.command()?;
        }
        // Go allows a last `|` with nothing after it.
        while !command.is_empty() {
            pipeline.commands.push(command);
            command = if self.eat(Lexeme::Pipe) { self.command()? } else { Vec::new() };
        }
        if pipeline.commands.is_empty() { Err(Malformed) } else { Ok(pipeline) }
    }

    fn command(&mut self) -> Result<Vec<Operand>, Malformed> {
        let is_separator = |token: &Lexeme| {
            matches!(
                token,
                Lexeme::Comma | Lexeme::Declare | Lexeme::Assign | Lexeme::Pipe | Lexeme::Close
            )
        };
        let mut operands = Vec::<Operand>::new();
        while let Some(token) = self.action.next_if(|token| !is_separator(token)) {
            match token {
                Lexeme::Field(name) => {
                    operands.last_mut().ok_or(Malformed)?.fields.push(name.into())
                }
                token => operands.push(Operand { term: self.term(token)?, fields: Vec::new() }),
            }
        }
        Ok(operands)
    }

    fn term(&mut self, token: Lexeme) -> Result<Term, Malformed> {
        Ok(match token {
            Lexeme::Dot => Term::Dot,
            Lexeme::Variable(name) => Term::Variable(name.into()),
            Lexeme::Word("true") => Term::Literal("true".into()),
            Lexeme::Word(name) => Term::Function(name.into()),
            Lexeme::Number(digits) => {
                digits.parse().map_or_else(|_| Term::Literal(digits.into()), Term::Number)
            }
            Lexeme::Text(text) => {
                if is_snippet(&text) {
                    self.program.constants.push(text.clone());
                }
                Term::Text(text)
            }
            Lexeme::Open => {
                let pipeline = self.nested(Self::pipeline)?;
                self.eat(Lexeme::Close).then_some(Term::Group(pipeline)).ok_or(Malformed)?
            }
            _ => return Err(Malformed),
        })
    }

    fn nested<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<T, Malformed>,
    ) -> Result<T, Malformed> {
        if self.depth == MAX_NESTING {
            return Err(Malformed);
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn eat(&mut self, token: Lexeme<'a>) -> bool {
        self.action.next_if_eq(&token).is_some()
    }
}
