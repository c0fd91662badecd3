//! Filters as people write them.
//!
//! ```text
//! any        = all ("or" all)*
//! all        = term ("and" term)*
//! term       = "not" term | "(" any ")" | comparison
//! comparison = field (operator value | ["not"] "in" "[" values "]" | "exists")?
//! ```

use super::super::field::{Kind, is_bare};
use super::super::quoting::{self, QUOTES};
use super::{Builder, Filter, Op, deeper, invalid};
use crate::domain::{Refusal, Value, check, limits};

pub fn parse(text: &str, builder: Builder<'_>) -> Result<Filter, Refusal> {
    let mut parser = Parser { text, rest: text.trim_start(), builder };
    if parser.rest.is_empty() {
        return Ok(Filter::All(Vec::new()));
    }
    let filter = parser.any(0)?;
    if parser.rest.is_empty() { Ok(filter) } else { Err(parser.expected("and, or, or the end")) }
}

struct Parser<'a> {
    text: &'a str,
    /// What is still to be read. It never starts with a space.
    rest: &'a str,
    builder: Builder<'a>,
}

impl<'a> Parser<'a> {
    fn any(&mut self, level: usize) -> Result<Filter, Refusal> {
        self.joined("or", |parser| parser.joined("and", |parser| parser.term(level)))
    }

    fn joined(
        &mut self,
        joint: &str,
        part: impl Fn(&mut Self) -> Result<Filter, Refusal>,
    ) -> Result<Filter, Refusal> {
        let first = part(self)?;
        if !self.keyword(joint) {
            return Ok(first);
        }
        let mut parts = vec![first, part(self)?];
        while self.keyword(joint) {
            parts.push(part(self)?);
        }
        Ok(Filter::group(joint == "and", parts))
    }

    fn term(&mut self, level: usize) -> Result<Filter, Refusal> {
        let start = self.rest;
        if self.keyword("not") {
            // `not (…)` is one level, as it is in JSON.
            let level = if self.rest.starts_with('(') { level } else { self.at(start, deeper(level))? };
            Ok(self.term(level)?.negated())
        } else if self.symbol("(") {
            let inner = self.any(self.at(start, deeper(level))?)?;
            if self.symbol(")") { Ok(inner) } else { Err(self.expected("and, or, or )")) }
        } else {
            self.comparison()
        }
    }

    fn comparison(&mut self) -> Result<Filter, Refusal> {
        let start = self.rest;
        let mut length = self.word().len();
        if length == 0 {
            return Err(self.expected("a field"));
        } else if self.word() == "attributes." {
            length += quoting::length(&start[length..]).unwrap_or(0);
        }
        let name = self.take(length);
        let field = self.builder.field(name);
        let field = self.at(start, field)?;

        let op = self.operator()?;
        let start = self.rest;
        let operands = match op {
            Some(Op::Exists) => Vec::new(),
            Some(Op::In | Op::NotIn) => self.list()?,
            Some(_) => vec![self.value()?],
            None if matches!(field.kind(), None | Some(Kind::Bool)) => vec![Value::Bool(true)],
            None => return Err(self.expected("=, !=, <, <=, >, >=, in, not in, contains or exists")),
        };
        self.at(start, op.unwrap_or(Op::Eq).apply(field, operands))
    }

    fn operator(&mut self) -> Result<Option<Op>, Refusal> {
        if self.symbol("==") {
            Ok(Some(Op::Eq))
        } else if self.keyword("not") {
            if self.keyword("in") { Ok(Some(Op::NotIn)) } else { Err(self.expected("in")) }
        } else {
            let symbols = [Op::Eq, Op::Ne, Op::Lte, Op::Gte, Op::Lt, Op::Gt];
            let symbol = symbols.into_iter().find(|op| self.symbol(op.text()));
            Ok(symbol.or_else(|| {
                [Op::In, Op::Contains, Op::Exists].into_iter().find(|op| self.keyword(op.text()))
            }))
        }
    }

    /// Stops one value past the limit, which is enough to be refused.
    fn list(&mut self) -> Result<Vec<Value>, Refusal> {
        if !self.symbol("[") {
            return Err(self.expected(r#"a list such as ["eu", "us"]"#));
        }
        let mut values = Vec::new();
        while values.len() <= limits::FILTER_LIST_VALUES && !self.symbol("]") {
            values.push(self.value()?);
            if !self.symbol(",") && !self.rest.starts_with(']') {
                return Err(self.expected("a comma or ]"));
            }
        }
        Ok(values)
    }

    fn value(&mut self) -> Result<Value, Refusal> {
        let start = self.rest;
        if start.starts_with(QUOTES) {
            let length = self.at(start, quoting::length(start).ok_or("this string has no closing quote"))?;
            let text = quoting::unquote(self.take(length));
            self.at(
                start,
                text.map(Value::Text).ok_or(r"this string has a bad escape; write a backslash as \\"),
            )
        } else if let Some(truth) =
            [true, false].into_iter().find(|&truth| self.keyword(if truth { "true" } else { "false" }))
        {
            Ok(Value::Bool(truth))
        } else {
            let length = start.find(|letter| !is_bare(letter) && letter != '+').unwrap_or(start.len());
            let number = serde_json::from_str(&start[..length])
                .map_err(|_| self.expected("a number, true, false or a string in quotes"))?;
            self.take(length);
            Ok(number)
        }
    }

    fn word(&self) -> &'a str {
        &self.rest[..self.rest.find(|letter| !is_bare(letter)).unwrap_or(self.rest.len())]
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        taken
    }

    /// Reads `keyword` if it is next.
    fn keyword(&mut self, keyword: &str) -> bool {
        let next = self.rest.split_at_checked(keyword.len());
        let found = next
            .is_some_and(|(word, after)| word.eq_ignore_ascii_case(keyword) && !after.starts_with(is_bare));
        found && !self.take(keyword.len()).is_empty()
    }

    /// Reads `symbol` if it is next.
    fn symbol(&mut self, symbol: &str) -> bool {
        self.rest.starts_with(symbol) && !self.take(symbol.len()).is_empty()
    }

    fn expected(&self, wanted: &str) -> Refusal {
        let found = self.rest.split_whitespace().next().map_or("the end".into(), check::quoted);
        self.refusal(self.rest, format!("expected {wanted}, found {found}"))
    }

    /// Places a problem at the start of `rest`.
    fn at<T>(&self, rest: &str, result: Result<T, impl Into<String>>) -> Result<T, Refusal> {
        result.map_err(|problem| self.refusal(rest, problem.into()))
    }

    fn refusal(&self, rest: &str, problem: String) -> Refusal {
        let position = self.text[..self.text.len() - rest.len()].chars().count() + 1;
        invalid(format!("filter, at position {position}: {problem}")).detail("position", position)
    }
}
