//! The file as a stream of elements. Only one constraint at a time is held as a tree.
//!
//! Each element notes which of its attributes and children were asked for. What is left over is refused, so nothing in a
//! file can be skipped unnoticed.

use std::borrow::Cow;
use std::cell::Cell;

use csp_problem::spelling::excerpt;
use quick_xml::events::{BytesStart, Event};

use crate::DEEPEST;
use crate::fault::{Fault, Result, refuse};

/// The attributes that any element may have, and that mean nothing to a solver.
const LABELS: [&str; 3] = ["id", "class", "note"];

pub(crate) struct Element<'a> {
    /// A slice of the file, so it is the element's place too.
    pub(crate) name: &'a str,
    attributes: Vec<(&'a str, &'a str, Cell<bool>)>,
    text: Cow<'a, str>,
    children: Vec<Element<'a>>,
    is_used: Cell<bool>,
    is_text_used: Cell<bool>,
}

impl<'a> Element<'a> {
    pub(crate) fn fault(&self, message: impl Into<String>) -> Fault {
        Fault::new(message).at(self.name)
    }

    pub(crate) fn unsupported(&self) -> Fault {
        self.fault(format!("<{}> is not supported here; csp reads XCSP3-core", excerpt(self.name)))
    }

    pub(crate) fn text(&self) -> &str {
        self.is_text_used.set(true);
        self.text.trim()
    }

    pub(crate) fn attribute(&self, name: &str) -> Option<&'a str> {
        let (_, value, is_used) = self.attributes.iter().find(|attribute| attribute.0 == name)?;
        is_used.set(true);
        Some(value.trim())
    }

    /// The attribute `name`, which is a number or a truth value.
    pub(crate) fn setting<T: std::str::FromStr>(&self, name: &str, default: T) -> Result<T> {
        let Some(value) = self.attribute(name) else { return Ok(default) };
        value.parse().map_err(|_| Fault::new(format!("{name} can't be {:?}", excerpt(value))).at(value))
    }

    pub(crate) fn children(&self, name: &str) -> Vec<&Self> {
        let named = self.children.iter().filter(|child| child.name == name);
        named.inspect(|child| child.is_used.set(true)).collect()
    }

    pub(crate) fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name).inspect(|child| child.is_used.set(true))
    }

    pub(crate) fn needs(&self, name: &str) -> Result<&Self> {
        self.child(name).ok_or_else(|| self.fault(format!("<{}> needs a <{name}>", excerpt(self.name))))
    }

    /// The child `name`; or itself, in the short form that leaves that child's tags out.
    pub(crate) fn or_child(&self, name: &str) -> &Self {
        self.child(name).unwrap_or(self)
    }

    /// The first child that is not called `name`.
    pub(crate) fn other_child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name != name).inspect(|child| child.is_used.set(true))
    }

    /// One more than the highest `i` of any `%i` in it.
    pub(crate) fn parameter_count(&self) -> usize {
        let number = |after: &str| after.split(|c: char| !c.is_ascii_digit()).next()?.parse::<usize>().ok();
        let texts = [&*self.text]
            .into_iter()
            .chain(self.attributes.iter().filter(|a| a.0 == "reifiedBy").map(|a| a.1));
        let own = texts
            .flat_map(|text| text.split('%').skip(1))
            .filter_map(number)
            .map(|index| index.saturating_add(1));
        own.chain(self.children.iter().map(Self::parameter_count)).max().unwrap_or(0)
    }

    /// Whether it has a `%...`.
    pub(crate) fn takes_any_number(&self) -> bool {
        self.children.iter().any(Self::takes_any_number) || self.text.contains("%...")
    }

    /// Refuses whatever in it has not been asked for.
    pub(crate) fn check_all_used(&self) -> Result<()> {
        let name = excerpt(self.name);
        let is_label =
            |key: &str| LABELS.contains(&key) || key.starts_with("xmlns") || key.starts_with("xsi:");
        if let Some((key, ..)) = self.attributes.iter().find(|(key, _, used)| !used.get() && !is_label(key)) {
            let message = format!("the attribute {} of <{name}> is not supported", excerpt(key));
            return Err(Fault::new(message).at(key));
        } else if !self.is_text_used.get() && !self.text.trim().is_empty() {
            return Err(self.fault(format!("<{name}> has text outside its parts")).at(self.text.trim()));
        }
        let check = |child: &Self| {
            if child.is_used.get() { child.check_all_used() } else { Err(child.unsupported()) }
        };
        self.children.iter().try_for_each(check)
    }
}

enum Piece<'a> {
    Start(Element<'a>),
    Text(Cow<'a, str>),
    End,
}

pub(crate) struct Stream<'a> {
    text: &'a str,
    reader: quick_xml::Reader<&'a [u8]>,
    depth: usize,
    /// A byte of the text, and its line.
    counted: (usize, u32),
}

impl<'a> Stream<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let text = text.trim_start_matches('\u{feff}');
        let mut reader = quick_xml::Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        Self { text, reader, depth: 0, counted: (0, 1) }
    }

    fn offset(&self, part: &str) -> usize {
        part.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr())
    }

    /// The same bytes, for as long as the file lasts. The XML reader lends them only for as long as its event does.
    fn keep(&self, part: &str) -> &'a str {
        self.text.get(self.offset(part)..).and_then(|rest| rest.get(..part.len())).unwrap_or_default()
    }

    /// The line of `element`, which is no earlier than the last one asked about.
    pub(crate) fn line_of(&mut self, element: &Element) -> u32 {
        if let Some(between) = self.text.get(self.counted.0..self.offset(element.name)) {
            let breaks = between.bytes().filter(|&byte| byte == b'\n').count();
            self.counted = (self.counted.0 + between.len(), self.counted.1.saturating_add(breaks as u32));
        }
        self.counted.1
    }

    fn malformed(&self, cause: impl ToString, at: u64) -> Fault {
        let place = self.text.get(at as usize..).unwrap_or(self.text);
        let cause: String = cause.to_string().chars().take(200).collect();
        Fault::new(format!("this is not well-formed XML: {cause}")).at(&place[..0])
    }

    fn start(&mut self, tag: &BytesStart) -> Result<Element<'a>> {
        let (name, mut attributes) = (self.keep(tag.name().0), Vec::new());
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(Fault::new(format!("elements may nest only {DEEPEST} deep")).at(name));
        }
        for attribute in tag.attributes() {
            let attribute = attribute.map_err(|error| self.malformed(error, self.offset(name) as u64))?;
            attributes.push((self.keep(attribute.key.0), self.keep(&attribute.value), Cell::new(false)));
        }
        let (text, children) = Default::default();
        Ok(Element { name, attributes, text, children, is_used: false.into(), is_text_used: false.into() })
    }

    fn piece(&mut self) -> Result<Piece<'a>> {
        loop {
            let event = self.reader.read_event();
            return Ok(match event.map_err(|error| self.malformed(error, self.reader.error_position()))? {
                Event::Start(tag) => Piece::Start(self.start(&tag)?),
                Event::Text(text) => Piece::Text(text.into_inner()),
                Event::CData(text) => Piece::Text(text.into_inner()),
                Event::GeneralRef(entity) => match entity.resolve_char_ref() {
                    Ok(Some(letter)) => Piece::Text(letter.to_string().into()),
                    _ => {
                        let message = format!("the entity &{}; is not supported", excerpt(&entity));
                        return Err(Fault::new(message).at(&entity));
                    }
                },
                Event::Eof if self.depth > 0 => {
                    let end = &self.text[self.text.trim_end().len()..][..0];
                    return Err(Fault::new("the file ends inside an element; it may be cut off").at(end));
                }
                Event::End(_) | Event::Eof => {
                    self.depth = self.depth.saturating_sub(1);
                    Piece::End
                }
                _ => continue,
            });
        }
    }

    /// The start of the next child of the open element, or `None` at that element's end.
    pub(crate) fn open(&mut self) -> Result<Option<Element<'a>>> {
        loop {
            match self.piece()? {
                Piece::Start(element) => return Ok(Some(element)),
                Piece::End => return Ok(None),
                Piece::Text(text) if text.trim().is_empty() => {}
                Piece::Text(text) => {
                    return refuse("an element is expected here, not text")
                        .map_err(|fault| fault.at(text.trim()));
                }
            }
        }
    }

    /// Reads the rest of the `element` that was just opened.
    pub(crate) fn finish(&mut self, mut element: Element<'a>) -> Result<Element<'a>> {
        loop {
            match self.piece()? {
                Piece::Start(child) => element.children.push(self.finish(child)?),
                Piece::Text(text) if element.text.trim_start().is_empty() => element.text = text,
                Piece::Text(text) => element.text.to_mut().push_str(&text),
                Piece::End => return Ok(element),
            }
        }
    }

    /// The next child of the open element, whole.
    pub(crate) fn next(&mut self) -> Result<Option<Element<'a>>> {
        self.open()?.map(|element| self.finish(element)).transpose()
    }
}
