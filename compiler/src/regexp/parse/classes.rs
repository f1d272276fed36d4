//! Reads classes: plain lists, and the set expressions of the `v` flag.

use super::{Parsed, Parser};
use crate::regexp::set::CharSet;
use crate::regexp::tree::Class;
use lateral_vm_shader::layout::*;

const UNTERMINATED: &str = "Unterminated character class";
const OUT_OF_ORDER: &str = "Range out of order in character class";
const BAD_RANGE: &str = "Invalid character class";
const BAD_OPERATION: &str = "Invalid set operation in character class";
const BAD_CHARACTER: &str = "Invalid character in character class";

enum Member {
    Character(u32),
    /// It already has every case that the flags call for.
    Class(Expression),
}

#[derive(Default)]
struct Expression {
    class: Class,
    /// The syntax decides this, and not the result.
    may_have_strings: bool,
}

impl From<Class> for Expression {
    fn from(class: Class) -> Self {
        let may_have_strings = !class.strings.is_empty();
        Self {
            class,
            may_have_strings,
        }
    }
}

impl Parser<'_> {
    /// Reads a class from its `[` on.
    pub(super) fn class(&mut self) -> Parsed<Class> {
        Ok(self.bracketed()?.class)
    }

    fn bracketed(&mut self) -> Parsed<Expression> {
        self.at += 1;
        let is_negated = self.take("^");
        let mut inside = self.union()?;
        if is_negated {
            if inside.may_have_strings {
                return Err("Negated character class may contain strings");
            }
            inside.class.set = inside.class.set.complement();
        }
        Ok(inside)
    }

    fn sees_operator(&self) -> bool {
        self.has(REGEXP_UNICODE_SETS) && (self.sees("--") || self.sees("&&"))
    }

    /// Reads up to the `]`, and takes it.
    fn union(&mut self) -> Parsed<Expression> {
        let has_sets = self.has(REGEXP_UNICODE_SETS);
        let (mut all, mut listed) = (Expression::default(), Vec::new());
        let start = self.at;
        while !self.take("]") {
            let is_first = self.at == start;
            if !is_first && self.sees_operator() {
                return Err(BAD_OPERATION);
            }
            let mut members = vec![self.member()?];
            if self.sees_operator() && is_first {
                return self.operations(members.remove(0));
            }
            if !self.sees_operator() && (has_sets || !self.sees("-]")) && self.take("-") {
                match (&members[0], self.member()?) {
                    (&Member::Character(first), Member::Character(last)) => {
                        listed.push(
                            (first <= last)
                                .then_some(first..=last)
                                .ok_or(OUT_OF_ORDER)?,
                        );
                        continue;
                    }
                    _ if self.is_unicode() => return Err(BAD_RANGE),
                    (_, last) => members.extend([Member::Character('-'.into()), last]),
                }
            }
            for member in members {
                match member {
                    Member::Character(character) => listed.push(character..=character),
                    Member::Class(other) => {
                        all.class.set = all.class.set.union(&other.class.set);
                        all.class.strings.extend(other.class.strings);
                        all.may_have_strings |= other.may_have_strings;
                    }
                }
            }
        }
        let listed = self.in_any_case(listed.into_iter().collect());
        all.class.set = all.class.set.union(&listed);
        Ok(all)
    }

    /// Reads a chain of `--` or of `&&` up to the `]`, and takes it.
    fn operations(&mut self, first: Member) -> Parsed<Expression> {
        let subtracts = self.sees("--");
        let mut result = self.operand(first);
        while !self.take("]") {
            self.peek().ok_or(UNTERMINATED)?;
            if !self.take(if subtracts { "--" } else { "&&" }) {
                return Err(BAD_OPERATION);
            }
            if !subtracts && self.sees("&") {
                return Err(BAD_CHARACTER);
            }
            let member = self.member()?;
            let (other, Class { set, strings }) = (self.operand(member), &mut result.class);
            strings.retain(|string| other.class.strings.contains(string) != subtracts);
            *set = match subtracts {
                true => set.without(&other.class.set),
                false => set.intersection(&other.class.set),
            };
            result.may_have_strings &= subtracts || other.may_have_strings;
        }
        Ok(result)
    }

    fn operand(&self, member: Member) -> Expression {
        match member {
            Member::Character(it) => Class::from(self.in_any_case(CharSet::single(it))).into(),
            Member::Class(expression) => expression,
        }
    }

    fn member(&mut self) -> Parsed<Member> {
        if self.has(REGEXP_UNICODE_SETS) {
            if self.sees("[") {
                return self.nested(Self::bracketed).map(Member::Class);
            } else if self.take(r"\q") {
                return Ok(Member::Class(self.strings()?.into()));
            }
        }
        if self.take("\\") {
            match self.class_escape(true)? {
                Some(class) => return Ok(Member::Class(class.into())),
                None => self.at -= 1,
            }
        }
        self.class_character().map(Member::Character)
    }

    fn class_character(&mut self) -> Parsed<u32> {
        let has_sets = self.has(REGEXP_UNICODE_SETS);
        let character = self.peek().ok_or(UNTERMINATED)?;
        if self.take("\\") {
            return match self.peek() {
                Some(mark) if has_sets && "&-!#%,:;<=>@`~".contains(mark) => Ok(self.advance()),
                _ => self.character_escape(true),
            };
        }
        let is_doubled = self.peek_at(1) == Some(character);
        if has_sets && "()[]{}/-|".contains(character) {
            Err(BAD_CHARACTER)
        } else if has_sets && is_doubled && "&!#$%*+,.:;<=>?@^`~".contains(character) {
            Err(BAD_OPERATION)
        } else {
            Ok(self.advance())
        }
    }

    /// Reads what follows `\q`.
    fn strings(&mut self) -> Parsed<Class> {
        if !self.take("{") {
            return Err("Invalid escape");
        }
        let (mut class, mut string) = (Class::default(), Vec::new());
        loop {
            let is_last = self.take("}");
            if !is_last && !self.take("|") {
                // The first of the cases stands for them all, so that strings can be compared.
                let character = CharSet::single(self.class_character()?);
                string.push(self.in_any_case(character).bounds()[0]);
                continue;
            }
            match std::mem::take(&mut string)[..] {
                [only] => class.set = class.set.union(&self.in_any_case(CharSet::single(only))),
                ref other => class.strings.extend([other.to_vec()]),
            }
            if is_last {
                return Ok(class);
            }
        }
    }
}
