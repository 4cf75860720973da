//! A model written with operators: the box with the least surface that holds 60 units, and that has a square base
//! if it is taller than 4.

use csp_core::{ModelError, Solver};
use csp_expr::Modeler;

fn main() -> Result<(), ModelError> {
    let m = Modeler::new();
    let (width, depth, height) = (m.int(1..=10), m.int(1..=10), m.int(1..=10));
    let base = width * depth;
    m.require((base * height).no_less_than(60));
    m.require(width.no_more_than(depth) & depth.no_more_than(height));
    m.require(height.greater_than(4).implies(width.equal_to(depth)));
    let surface = 2 * (base + (width + depth) * height);
    m.minimize(surface);

    if let Some(best) = Solver::new(&m.model()?).best()?.solution {
        println!("{:?}, with a surface of {}", best.values([width, depth, height]), best.value(surface));
    }
    Ok(())
}
