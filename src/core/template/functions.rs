//! The functions of Go, Sprig and Helm that look into a value or hand it on. Any other uses its
//! arguments whole.

use std::iter;

use super::interpreter::Interpreter;
use super::possible::{Atom, Possible, other, text};
use super::reads::Use;

impl Interpreter<'_> {
    pub fn call(&mut self, function: &str, arguments: &[Possible]) -> Possible {
        match (function, arguments) {
            ("include", [names, argument]) => {
                for name in names.iter() {
                    match name {
                        Atom::Text(name) => self.include(name, argument),
                        _ => self.heap.mark_all(argument, Use::Lost),
                    }
                }
                self.consume(&arguments[..1])
            }
            ("tpl", [_, context]) => {
                self.tpl(context);
                self.consume(&arguments[..1])
            }
            ("print", _) => {
                format(function, arguments).unwrap_or_else(|| self.apply(arguments, Use::Printed))
            }
            ("printf", _) => format(function, arguments).unwrap_or_else(|| self.consume(arguments)),
            ("quote" | "squote" | "toString" | "cat", _) => self.apply(arguments, Use::Printed),
            ("toYaml" | "toJson" | "mustToJson" | "toPrettyJson" | "toRawJson", _) => {
                self.apply(arguments, Use::Encoded)
            }

            ("and" | "or", _) => {
                // Only with a constant at its end does `or` stand for `default`. Otherwise it is a
                // condition.
                if let ("or", [given @ .., last]) = (function, arguments)
                    && last.iter().all(|atom| atom.source().is_none())
                {
                    self.fall_back(&union(given), last);
                }
                arguments.iter().for_each(|argument| self.heap.test(argument));
                union(arguments)
            }
            ("default", [fallback, given]) => {
                self.fall_back(given, fallback);
                union(arguments)
            }
            ("default" | "coalesce", _) => {
                let mut earlier = Possible::default();
                for argument in arguments {
                    self.fall_back(&earlier, argument);
                    earlier.extend(argument.iter().cloned());
                }
                earlier
            }
            ("ternary", [yes, no, condition]) => {
                self.heap.test(condition);
                yes | no
            }
            ("required", [_, value]) => {
                self.consume(&arguments[..1]);
                value.clone()
            }
            ("not" | "empty" | "all" | "any", _) => {
                arguments.iter().for_each(|argument| self.heap.test(argument));
                other()
            }
            ("kindIs" | "kindOf" | "typeIs" | "typeIsLike" | "typeOf", _) => {
                self.heap.mark(&union(arguments), Use::Probed);
                other()
            }
            // What these print is an integer, however the value was written.
            ("int" | "int64", _) => arguments
                .iter()
                .flat_map(Possible::iter)
                .map(|atom| atom.source().map_or(Atom::Other, Atom::Integer))
                .collect(),
            ("add" | "sub" | "mul" | "div" | "len", _) => other(),
            _ => self
                .map_function(function, arguments)
                .or_else(|| self.list_function(function, arguments))
                .unwrap_or_else(|| self.consume(arguments)),
        }
    }

    fn map_function(&mut self, function: &str, arguments: &[Possible]) -> Option<Possible> {
        let heap = &mut self.heap;
        Some(match (function, arguments) {
            ("dict", _) => heap.create(
                arguments
                    .chunks(2)
                    .map(|pair| (pair[0].clone(), pair.get(1).cloned().unwrap_or_default())),
            ),
            ("index" | "get", [container, keys @ ..]) => {
                keys.iter().fold(container.clone(), |value, key| heap.get(&value, key))
            }
            ("dig", [keys @ .., default, map]) => {
                &keys.iter().fold(map.clone(), |value, key| heap.get(&value, key)) | default
            }
            ("hasKey", [map, key]) => {
                let value = heap.get(map, key);
                heap.mark(&value, Use::Probed);
                other()
            }
            ("pluck", [key, maps @ ..]) => {
                let found = heap.get(&union(maps), key);
                heap.create([(other(), found)])
            }
            ("pick", [map, keys @ ..]) => {
                let entries: Vec<_> =
                    keys.iter().map(|key| (key.clone(), heap.get(map, key))).collect();
                heap.create(entries)
            }
            ("keys", maps) => {
                heap.entries(&union(maps));
                other()
            }
            ("deepCopy" | "mustDeepCopy" | "omit", [original, ..]) => heap.copy(original.clone()),
            ("unset", [map, _]) => map.clone(),
            ("set", [map, key, value]) => {
                heap.store(map, Some(key), value);
                map.clone()
            }
            (
                "merge" | "mustMerge" | "mergeOverwrite" | "mustMergeOverwrite",
                [target, sources @ ..],
            ) => {
                heap.store(target, None, &union(sources));
                union(arguments)
            }
            _ => return None,
        })
    }

    fn list_function(&mut self, function: &str, arguments: &[Possible]) -> Option<Possible> {
        let heap = &mut self.heap;
        let entries = match (function, arguments) {
            ("list" | "tuple", _) => {
                let positions = (0..).map(|position| Possible::from(Atom::Number(position)));
                return Some(heap.create(iter::zip(positions, arguments.iter().cloned())));
            }
            ("first" | "mustFirst", [list]) => {
                return Some(heap.get(list, &Atom::Number(0).into()));
            }
            ("last" | "mustLast", [list]) => return Some(heap.entries(list)),
            ("append" | "mustAppend" | "prepend" | "mustPrepend", [list, entry]) => {
                &heap.entries(list) | entry
            }
            ("concat", lists) => heap.entries(&union(lists)),
            ("compact" | "initial" | "rest" | "reverse" | "uniq" | "values", [list]) => {
                heap.entries(list)
            }
            _ => return None,
        };
        Some(heap.create([(other(), entries)]))
    }

    /// A function that may use all of its arguments, and returns nothing of them that is not
    /// recorded by that.
    pub fn consume(&mut self, arguments: &[Possible]) -> Possible {
        self.apply(arguments, Use::Whole)
    }

    fn apply(&mut self, arguments: &[Possible], mark: Use) -> Possible {
        arguments.iter().for_each(|argument| self.heap.mark_all(argument, mark));
        other()
    }
}

fn union(values: &[Possible]) -> Possible {
    values.iter().flat_map(Possible::iter).cloned().collect()
}

/// `print` and `printf` of constant text, which is how the names of templates and keys are put
/// together.
fn format(function: &str, arguments: &[Possible]) -> Option<Possible> {
    let mut constants = arguments.iter().map(|argument| match argument.only() {
        Some(Atom::Text(constant)) => Some(&**constant),
        _ => None,
    });
    if function == "print" {
        return Some(text(constants.collect::<Option<String>>()?.into()));
    }
    let mut pieces = constants.next()??.split('%');
    let mut formatted = pieces.next()?.to_owned();
    for piece in pieces {
        formatted.extend([constants.next()??, piece.strip_prefix(['s', 'v'])?]);
    }
    constants.next().is_none().then(|| text(formatted.into()))
}
