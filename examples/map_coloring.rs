//! Colours the map of Australia with three colours: `cargo run --example map_coloring`.

use csp_core::{Model, ModelError, NotEqual, Solver};

const STATES: [&str; 7] = ["WA", "NT", "SA", "QLD", "NSW", "VIC", "TAS"];
const BORDERS: [(usize, usize); 9] = [(0, 1), (0, 2), (1, 2), (1, 3), (2, 3), (2, 4), (2, 5), (3, 4), (4, 5)];
const COLORS: [&str; 3] = ["red", "green", "blue"];

fn main() -> Result<(), ModelError> {
    let mut model = Model::new();
    let paint = model.int_vars(STATES.len(), 0..=2);
    for (a, b) in BORDERS {
        model.post(NotEqual::new(paint[a], paint[b]));
    }

    let solver = Solver::new(&model);
    if let Some(solution) = solver.first()?.solution {
        for (state, color) in STATES.iter().zip(solution.values(&paint)) {
            println!("{state}: {}", COLORS[color as usize]);
        }
    }
    println!("{} colourings in all", solver.count()?.count);
    Ok(())
}
