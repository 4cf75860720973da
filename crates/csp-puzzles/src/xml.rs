//! The little of XML that puzzle files need. Every name and value is a slice of the text, so errors can point to it.

use csp_problem::ReadError;
use xmlparser::{ElementEnd, Token, Tokenizer};

/// An element's start, with its attributes and the first text inside it.
pub(crate) struct Element<'a> {
    pub(crate) name: &'a str,
    pub(crate) text: &'a str,
    attributes: Vec<(&'a str, &'a str)>,
}

impl<'a> Element<'a> {
    pub(crate) fn attribute(&self, name: &str) -> Option<&'a str> {
        self.attributes.iter().find(|(own, _)| *own == name).map(|&(_, value)| value)
    }
}

/// The elements in the order in which they start; `None` if the text is not XML.
pub(crate) fn elements(text: &str) -> Option<Result<Vec<Element<'_>>, ReadError>> {
    let xml = Some(text.trim()).filter(|xml| xml.starts_with('<'))?;
    let (mut elements, mut open) = (Vec::<Element>::new(), Vec::new());
    for token in Tokenizer::from(xml) {
        match (token, open.last().map(|&at| &mut elements[at])) {
            (Ok(Token::ElementStart { local, .. }), _) => {
                open.push(elements.len());
                elements.push(Element {
                    name: local.as_str(),
                    text: &local.as_str()[..0],
                    attributes: Vec::new(),
                });
            }
            (Ok(Token::Attribute { local, value, .. }), Some(Element { attributes, .. })) => {
                attributes.push((local.as_str(), value.as_str()))
            }
            (Ok(Token::Text { text }), Some(element)) if element.text.is_empty() => {
                element.text = text.as_str().trim()
            }
            (Ok(Token::ElementEnd { end: ElementEnd::Close(..) | ElementEnd::Empty, .. }), _) => {
                _ = open.pop()
            }
            (Ok(_), _) => {}
            (Err(error), _) => {
                let line = xml.lines().nth(error.pos().row as usize - 1).unwrap_or(xml);
                return Some(Err(ReadError::at(text, line, format!("this is not valid XML: {error}"))));
            }
        }
    }
    Some(match open.last() {
        Some(&at) => {
            Err(ReadError::at(text, elements[at].name, "this element is not closed; is the file cut off?"))
        }
        None => Ok(elements),
    })
}
