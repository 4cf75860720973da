//! What the public types promise about input that is wrong.

use csp_core::*;

#[test]
fn a_model_with_a_mistake_accepts_nothing() {
    let mut model = Model::new();
    let x = model.int_var(0..=1);
    let foreign = Model::new().int_vars(2, 0..=1)[1];
    model.post(NotEqual::new(x, foreign));
    assert_eq!(model.check(), Err(ModelError::ForeignVariable));
    assert!(!model.accepts(&Solution::from_iter([0])));
}
