//! JSON, written as it comes, so that no list of solutions is ever held.

use std::io::Write;

use csp_problem::{Array, Notation};

use crate::{Report, Solution, Standing};

fn push_string(text: &str, out: &mut Vec<u8>) {
    _ = serde_json::to_writer(out, text);
}

fn push_list<T>(
    items: impl IntoIterator<Item = T>,
    out: &mut Vec<u8>,
    mut push: impl FnMut(T, &mut Vec<u8>),
) {
    out.push(b'[');
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.extend_from_slice(b", ");
        }
        push(item, out);
    }
    out.push(b']');
}

fn push_nested<T>(shape: &[usize], items: &[T], out: &mut Vec<u8>, push: &impl Fn(&T, &mut Vec<u8>)) {
    match shape {
        [] => push(&items[0], out),
        [_] => push_list(items, out, push),
        [length, inner @ ..] => {
            let size = items.len().checked_div(*length).unwrap_or(0);
            push_list(0..*length, out, |at, out| push_nested(inner, &items[at * size..][..size], out, push));
        }
    }
}

fn push_number(number: impl itoa::Integer, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

fn push_name(index: usize, array: &Array, out: &mut Vec<u8>) {
    if index > 0 {
        out.extend_from_slice(b", ");
    }
    push_string(&array.name, out);
    out.extend_from_slice(b": ");
}

/// An object with the values of each array.
pub(super) fn push_solution<'a>(arrays: impl Iterator<Item = (&'a Array, &'a [i64])>, out: &mut Vec<u8>) {
    out.push(b'{');
    for (index, (array, values)) in arrays.enumerate() {
        push_name(index, array, out);
        push_nested(&array.shape, values, out, &|&value, out| match array.notation.word(value) {
            Some(word) => push_string(&word, out),
            None if array.notation == Notation::Number => push_number(value, out),
            None => out.extend(array.notation.show(value).bytes()),
        });
    }
    out.push(b'}');
}

fn or_null(number: Option<impl ToString>) -> String {
    number.map_or("null".to_owned(), |number| number.to_string())
}

/// The line of a better solution.
pub(super) fn improvement(solution: &Solution, standing: &Standing) -> Vec<u8> {
    let mut out = br#"{"solution": "#.to_vec();
    push_solution(solution.arrays().filter(|(array, _)| array.is_output), &mut out);
    let ([objective, bound], seconds) = (standing.shown().map(or_null), standing.elapsed.as_secs_f64());
    _ = writeln!(out, r#", "objective": {objective}, "bound": {bound}, "seconds": {seconds:.6}}}"#);
    out
}

pub(super) const OPENING: &[u8] = br#"{"solutions": ["#;

/// All that follows the solutions, of which `last` is the last.
pub(super) fn closing(report: &Report, last: Option<&Solution>) -> Vec<u8> {
    let Report { status, complete, count, stats, .. } = report;
    let [objective, bound] = report.standing().shown().map(or_null);
    let mut out = format!(
        r#"], "status": "{status}", "complete": {complete}, "count": {count}, "objective": {objective}, "engine": "#
    )
    .into_bytes();
    push_string(&report.engine, &mut out);
    match report.method {
        Some(method) => _ = write!(out, r#", "method": "{method}""#),
        None => out.extend_from_slice(br#", "method": null"#),
    }
    let last = last.filter(|_| report.objective.is_some());
    out.extend_from_slice(br#", "objectives": "#);
    push_list(last.map(Solution::goals).unwrap_or_default(), &mut out, |goal, out| _ = write!(out, "{goal}"));
    out.extend_from_slice(br#", "broken": "#);
    push_list(last.map(Solution::broken).unwrap_or_default(), &mut out, |(name, cost), out| {
        out.extend_from_slice(br#"{"name": "#);
        push_string(name, out);
        _ = write!(out, r#", "cost": {cost}}}"#);
    });
    let gap = or_null(report.standing().gap());
    _ = write!(out, r#", "bound": {bound}, "gap": {gap}, "stats": {{"#);
    for (name, number) in super::text::counters(stats) {
        _ = write!(out, r#""{name}": {number}, "#);
    }
    out.extend_from_slice(br#""profile": "#);
    push_list(&stats.profile, &mut out, |&nodes, out| push_number(nodes, out));
    _ = write!(out, r#", "seconds": {:.6}}}"#, stats.elapsed.as_secs_f64());
    if let Some(domains) = &report.domains {
        out.extend_from_slice(br#", "domains": {"#);
        for (index, (array, sets)) in domains.iter().enumerate() {
            push_name(index, array, &mut out);
            push_nested(&array.shape, sets, &mut out, &|set, out| {
                push_list(set.ranges(), out, |range, out| {
                    push_list([*range.start(), *range.end()], out, |end, out| match array.notation {
                        Notation::Decimal(_) => out.extend(array.notation.show(end).bytes()),
                        _ => push_number(end, out),
                    })
                });
            });
        }
        out.push(b'}');
    }
    if let Some(conflict) = &report.conflict {
        out.extend_from_slice(br#", "conflict": "#);
        push_list(conflict, &mut out, |rule, out| push_string(rule, out));
    }
    if let Some(error) = &report.error {
        out.extend_from_slice(br#", "error": "#);
        push_string(&error.brief(), &mut out);
    }
    out.extend_from_slice(b"}\n");
    out
}
