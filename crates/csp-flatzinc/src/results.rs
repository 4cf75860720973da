//! Solutions, as the FlatZinc specification has them.

use std::io::{self, Write};

use csp_core::Solution;
use csp_problem::Notation;

use crate::FlatZinc;

impl FlatZinc {
    /// Writes the outputs, and the line that ends a solution.
    ///
    /// # Errors
    /// Those of `out`.
    pub fn write_solution(&self, solution: &Solution, out: &mut impl Write) -> io::Result<()> {
        self.write_values(&solution.values(self.outputs.iter().flat_map(|output| &output.vars)), out)
    }

    /// The same, given the `values` of the outputs, end to end.
    ///
    /// # Errors
    /// Those of `out`.
    pub fn write_values(&self, values: &[i64], out: &mut impl Write) -> io::Result<()> {
        let mut values = values.iter().copied();
        let mut digits = itoa::Buffer::new();
        for output in &self.outputs {
            out.write_all(output.name.as_bytes())?;
            out.write_all(b" = ")?;
            let is_array = !output.indices.is_empty();
            if is_array {
                write!(out, "array{}d(", output.indices.len())?;
                output
                    .indices
                    .iter()
                    .try_for_each(|range| write!(out, "{}..{}, ", range.start(), range.end()))?;
                out.write_all(b"[")?;
            }
            for (at, value) in values.by_ref().take(output.vars.len()).enumerate() {
                let float;
                let text = if let Some(scale) = output.scale {
                    let point = if value % scale == 0 { ".0" } else { "" };
                    float = Notation::Decimal(scale).show(value).into_owned() + point;
                    &float
                } else if !output.is_boolean {
                    digits.format(value)
                } else if value == 0 {
                    "false"
                } else {
                    "true"
                };
                out.write_all(if at == 0 { b"" } else { b", " })?;
                out.write_all(text.as_bytes())?;
            }
            out.write_all(if is_array { b"]);\n" } else { b";\n" })?;
        }
        out.write_all(b"----------\n")
    }
}
