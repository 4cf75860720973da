//! `<objectives>`.

use csp_core::{IntVar, MAX_VALUE, Objective};
use csp_expr::Term;
use csp_problem::Rank;
use csp_problem::spelling::excerpt;

use crate::expression::Operator;
use crate::fault::{Fault, Result, ensure, refuse};
use crate::reader::Reader;
use crate::xml::{Element, Stream};

impl Reader {
    /// Gives the model its objective. Returns the goals that it stands for, if there are several.
    pub(crate) fn objectives(&mut self, section: &Element, stream: &mut Stream) -> Result<Vec<Rank>> {
        let (mut goals, mut senses) = (Vec::new(), Vec::new());
        while let Some(element) = stream.next()? {
            if !matches!(element.name, "minimize" | "maximize") {
                return Err(element.unsupported());
            }
            goals.extend(self.goals(&element).map_err(|fault| fault.at(element.name))?);
            senses.push(element.name);
            element.check_all_used()?;
        }
        let is_ranked =
            section.attribute("combination") == Some("lexico") && senses.is_sorted_by(|a, b| a == b);
        ensure(!goals.is_empty(), "<objectives> needs a <minimize> or a <maximize>")?;
        ensure(
            senses.len() == 1 || is_ranked,
            "several objectives are supported only with combination=\"lexico\", all in one direction",
        )?;
        let goals = self.encoder.vars(&goals)?;
        let (x, ranks) = if let [x] = goals[..] { (x, Vec::new()) } else { self.ranked(&goals)? };
        let objective = if senses[0] == "minimize" { Objective::Minimize(x) } else { Objective::Maximize(x) };
        self.model().set_objective(Some(objective));
        self.require_defined().map(|()| ranks)
    }

    fn goals(&mut self, element: &Element) -> Result<Vec<Term>> {
        let kind = element.attribute("type").unwrap_or("expression");
        if kind == "expression" {
            let item = self.item(element)?;
            return Ok(vec![self.term(&item)?]);
        }
        let terms = self.weighted(element.or_child("list"), element.child("coeffs"))?;
        Ok(vec![match kind {
            "sum" => self.arithmetic(Operator::Add, &terms)?,
            "product" => self.arithmetic(Operator::Mul, &terms)?,
            "minimum" => self.arithmetic(Operator::Min, &terms)?,
            "maximum" => self.arithmetic(Operator::Max, &terms)?,
            "nValues" => self.different_values(&terms, &[])?,
            "lex" => return Ok(terms),
            _ => return refuse(format!("objectives of the type {} are not supported", excerpt(kind))),
        }])
    }

    /// One variable in which a step of each goal outweighs all the later ones.
    fn ranked(&mut self, goals: &[IntVar]) -> Result<(IntVar, Vec<Rank>)> {
        let (mut ranks, mut weight) = (vec![Rank::default(); goals.len()], 1i64);
        for (rank, &x) in ranks.iter_mut().zip(goals).rev() {
            let bounds = self.model().bounds(x);
            (rank.weight, rank.base) = (weight, *bounds.start());
            let next = weight.checked_mul(bounds.end() - rank.base + 1).filter(|&next| next <= MAX_VALUE);
            weight =
                next.ok_or_else(|| Fault::new("these goals have more than 2^61 combinations of values"))?;
        }
        let total = self
            .encoder
            .sum(ranks.iter().zip(goals).map(|(rank, &x)| (rank.weight, (x - rank.base).into())))?;
        Ok((self.encoder.var(&total)?, ranks))
    }
}
