//! The outline of a file: its sections, blocks, groups and slides; and what every constraint needs to read its parts.

use std::rc::Rc;
use std::sync::Arc;

use csp_core::{Constraint, IntVar, Model, ValueSet};
use csp_expr::{Condition, Encoder, Target, Term};
use csp_problem::spelling::excerpt;

use crate::constraints::Rows;
use crate::fault::{Fault, Result, check_length, ensure, refuse};
use crate::syntax::{Arguments, Item, Parser};
use crate::variables::Variables;
use crate::xml::{Element, Stream};
use crate::{Instance, MOST_ITEMS};

/// The model, and the line behind each constraint that the file asks for.
#[derive(Default)]
pub(crate) struct Lined {
    model: Model,
    lines: Vec<u32>,
    line: u32,
}

impl Target for Lined {
    fn model(&self) -> &Model {
        &self.model
    }

    fn model_mut(&mut self) -> &mut Model {
        &mut self.model
    }

    fn post_required(&mut self, constraint: Arc<dyn Constraint>) {
        self.lines.resize(self.model.constraints().len(), 0);
        self.lines.push(self.line);
        self.model.post_shared(constraint);
    }
}

pub(crate) struct Reader {
    pub(crate) encoder: Encoder<Lined>,
    pub(crate) variables: Variables,
    arguments: Arguments,
    /// The rows of the current template's table, which all its arguments share.
    pub(crate) rows: Option<Rc<Rows>>,
    /// How many more assignments may be tried to turn expressions into tables.
    pub(crate) trials_left: usize,
    items: usize,
}

pub(crate) fn read(text: &str) -> Result<Instance> {
    let mut stream = Stream::new(text);
    let root = stream.open()?.ok_or_else(|| Fault::new("this file is empty"))?;
    if root.name != "instance" || root.attribute("format") != Some("XCSP3") {
        return Err(root.fault(
            "an XCSP3 file starts with <instance format=\"XCSP3\" type=\"CSP\">; for a puzzle in XML, add --kind KIND",
        ));
    }
    let framework = root.attribute("type").unwrap_or_default();
    if !matches!(framework, "CSP" | "COP") {
        return Err(
            root.fault(format!("the type {:?} is not supported; csp reads CSP and COP", excerpt(framework)))
        );
    }
    root.check_all_used()?;
    let mut reader = Reader {
        encoder: Encoder::new(Lined::default()),
        variables: Variables::default(),
        arguments: Arguments::default(),
        rows: None,
        trials_left: crate::expression::MOST_TRIALS,
        items: 0,
    };
    let (mut ranks, mut decisions, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
    while let Some(section) = stream.open()? {
        reader.encoder.target.line = stream.line_of(&section);
        match section.name {
            "variables" => {
                while let Some(element) = stream.next()? {
                    let declared = reader.variables.declare(&element, &mut reader.encoder.target.model);
                    declared.map_err(|fault| fault.at(element.name))?;
                }
            }
            "constraints" => reader.block(&mut stream)?,
            "objectives" if reader.model().objective().is_none() => {
                ranks = reader.objectives(&section, &mut stream).map_err(|fault| fault.at(section.name))?;
            }
            "annotations" => reader.annotations(&mut stream, &mut decisions, &mut warnings)?,
            _ => return Err(section.unsupported()),
        }
        section.check_all_used()?;
    }
    if let Some(second) = stream.open()? {
        return Err(second.fault("a file holds one instance, and this comes after it"));
    } else if (framework == "COP") != reader.model().objective().is_some() {
        return Err(root.fault("an instance has the type COP if it has <objectives>, and else CSP"));
    }
    let Lined { model, lines, .. } = reader.encoder.target;
    Ok(Instance { model, arrays: reader.variables.into_arrays(), ranks, decisions, lines, warnings })
}

impl Reader {
    fn block(&mut self, stream: &mut Stream) -> Result<()> {
        while let Some(element) = stream.open()? {
            (self.encoder.target.line, self.rows) = (stream.line_of(&element), None);
            let name = element.name;
            let done = match name {
                "block" => element.check_all_used().and_then(|()| self.block(stream)),
                "group" => element.check_all_used().and_then(|()| self.group(stream)),
                "slide" => stream.finish(element).and_then(|slide| self.slide(&slide)),
                _ => stream.finish(element).and_then(|element| self.state(&element, Arguments::default())),
            };
            done.map_err(|fault| fault.at(name))?;
        }
        Ok(())
    }

    fn state(&mut self, template: &Element, arguments: Arguments) -> Result<()> {
        self.arguments = arguments;
        self.spend(10)?;
        self.constraint(template)?;
        self.arguments = Arguments::default();
        self.require_defined()?;
        template.check_all_used()
    }

    fn group(&mut self, stream: &mut Stream) -> Result<()> {
        let template =
            stream.next()?.ok_or_else(|| Fault::new("a <group> needs a constraint and its <args>"))?;
        let (numbered, is_open_ended) = (template.parameter_count(), template.takes_any_number());
        let mut has_arguments = false;
        while let Some(element) = stream.next()? {
            if element.name != "args" {
                return Err(element.unsupported());
            }
            (self.encoder.target.line, has_arguments) = (stream.line_of(&element), true);
            let stated = self.items(&element).and_then(|items| {
                let is_too_long = items.len() > numbered && !is_open_ended;
                ensure(!is_too_long, "there are more arguments than the constraint has parameters")?;
                self.state(&template, Arguments { items, numbered })
            });
            stated.and_then(|()| element.check_all_used()).map_err(|fault| fault.at(element.name))?;
        }
        ensure(has_arguments, "a <group> needs <args>")
    }

    fn slide(&mut self, slide: &Element) -> Result<()> {
        let template = slide.other_child("list").ok_or_else(|| Fault::new("a <slide> needs a constraint"))?;
        let (numbered, is_circular) = (template.parameter_count(), slide.setting("circular", false)?);
        let (elements, mut lists) = (slide.children("list"), Vec::new());
        for list in &elements {
            let width = list.setting("collect", if elements.len() == 1 { numbered } else { 1 })?;
            let (items, step) = (self.items(list)?, list.setting("offset", 1usize)?);
            let fits = step > 0 && (1..=items.len()).contains(&width);
            ensure(fits, "a <slide> needs an offset above 0, and a list that fills its constraint")?;
            lists.push((items, width, step));
        }
        let windows = |(items, width, step): &(Vec<Item>, usize, usize)| match is_circular {
            true => items.len().div_ceil(*step),
            false => (items.len() - width) / step + 1,
        };
        let count = lists.first().map(windows).ok_or_else(|| Fault::new("a <slide> needs a <list>"))?;
        ensure(lists.iter().all(|list| windows(list) >= count), "a later list of the <slide> is too short")?;
        self.spend(count.saturating_mul(lists.iter().map(|list| list.1).sum()))?;
        for window in 0..count {
            let collected = lists.iter().flat_map(|(items, width, step)| {
                (0..*width).map(move |at| items[(window * step + at) % items.len()].clone())
            });
            self.state(template, Arguments { items: collected.collect(), numbered })?;
        }
        slide.check_all_used()
    }

    /// Advice on searching. It changes no answer, so what csp has no use for is only a warning.
    fn annotations(
        &mut self,
        stream: &mut Stream,
        decisions: &mut Vec<IntVar>,
        warnings: &mut Vec<String>,
    ) -> Result<()> {
        while let Some(element) = stream.next()? {
            if element.name == "decision" {
                decisions.extend(self.vars(&element)?);
                element.check_all_used()?;
            } else {
                warnings.push(format!("the annotation <{}> is not followed", excerpt(element.name)));
            }
        }
        self.require_defined()
    }

    pub(crate) fn model(&mut self) -> &mut Model {
        &mut self.encoder.target.model
    }

    pub(crate) fn domain(&self, x: IntVar) -> ValueSet {
        self.encoder.target.model.domain(x)
    }

    pub(crate) fn least(&self, x: IntVar) -> i64 {
        *self.encoder.target.model.bounds(x).start()
    }

    /// Every value that any of `vars` can take.
    pub(crate) fn union(&self, vars: &[IntVar]) -> ValueSet {
        let domains: Vec<ValueSet> = vars.iter().map(|&x| self.domain(x)).collect();
        ValueSet::from_ranges(domains.iter().flat_map(ValueSet::ranges))
    }

    /// Counts `items` against the limit on a file's size.
    pub(crate) fn spend(&mut self, items: usize) -> Result<()> {
        self.items = self.items.saturating_add(items);
        ensure(
            self.items <= MOST_ITEMS,
            "written out, this file has more than the limit of 500 million items",
        )
    }

    /// Allows for a constraint that is taken apart into `count * each` parts.
    pub(crate) fn spend_parts(&mut self, count: usize, each: usize) -> Result<()> {
        check_length(count.saturating_mul(each))?;
        self.spend(10 * count * each)
    }

    pub(crate) fn require(&mut self, condition: Condition) -> Result<()> {
        Ok(self.encoder.require(condition)?)
    }

    pub(crate) fn post(&mut self, constraint: impl Constraint) -> Result<()> {
        constraint.validate()?;
        self.require(Condition::of(constraint))
    }

    /// Requires that each division, power and index so far is defined.
    pub(crate) fn require_defined(&mut self) -> Result<()> {
        let defined = self.encoder.defined(0, Condition::Constant(true));
        self.require(defined)?;
        Ok(self.model().check()?)
    }

    fn parse<T>(&mut self, element: &Element, read: impl FnOnce(&mut Parser) -> Result<T>) -> Result<T> {
        let mut parser = Parser::new(element.text(), &self.variables, &self.arguments);
        let (parsed, size) = (read(&mut parser)?, parser.size);
        self.spend(size).map(|()| parsed)
    }

    pub(crate) fn items(&mut self, element: &Element) -> Result<Vec<Item>> {
        self.parse(element, |parser| parser.list())
    }

    /// The variable that an attribute names.
    pub(crate) fn named(&self, name: &str) -> Result<Item> {
        let only = <[Item; 1]>::try_from(Parser::new(name, &self.variables, &self.arguments).list()?);
        only.map(|[item]| item).map_err(|_| Fault::new("one variable is expected here").at(name))
    }

    pub(crate) fn item(&mut self, element: &Element) -> Result<Item> {
        match <[Item; 1]>::try_from(self.items(element)?) {
            Ok([item]) => Ok(item),
            Err(_) => refuse(format!("<{}> needs exactly one item", excerpt(element.name))),
        }
    }

    /// A list of numbers, in which a range stands for its values.
    pub(crate) fn terms(&mut self, element: &Element) -> Result<Vec<Term>> {
        let mut terms = Vec::new();
        for item in self.items(element)? {
            if let Item::Range(low, high) = item {
                let length =
                    usize::try_from(high - low + 1).unwrap_or(if high < low { 0 } else { usize::MAX });
                check_length(length.saturating_add(terms.len())).and_then(|()| self.spend(length))?;
                terms.extend((low..=high).map(Term::Constant));
            } else {
                terms.push(self.term(&item)?);
            }
        }
        Ok(terms)
    }

    pub(crate) fn vars(&mut self, element: &Element) -> Result<Vec<IntVar>> {
        let terms = self.terms(element)?;
        Ok(self.encoder.vars(&terms)?)
    }

    pub(crate) fn var(&mut self, element: &Element) -> Result<IntVar> {
        let item = self.item(element)?;
        self.var_of(&item)
    }

    pub(crate) fn var_of(&mut self, item: &Item) -> Result<IntVar> {
        let term = self.term(item)?;
        Ok(self.encoder.var(&term)?)
    }

    pub(crate) fn ints(&mut self, element: &Element) -> Result<Vec<i64>> {
        let ints: Option<_> = self.terms(element)?.iter().map(Term::constant).collect();
        ints.ok_or_else(|| element.fault(format!("<{}> takes only whole numbers", excerpt(element.name))))
    }

    pub(crate) fn matrix(&mut self, element: &Element) -> Result<Vec<Vec<IntVar>>> {
        let rows = self.parse(element, |parser| parser.matrix())?;
        rows.iter().map(|row| row.iter().map(|item| self.var_of(item)).collect()).collect()
    }
}
